// A key that does not suit its operator or its input is refused at its line, with a way out.
#include <regex>

#include "tests/support/runs.h"

namespace packsim {
namespace {

struct BadLayer {
  const char* keys;
  const char* blamed;
  const char* complaint;
};

// Each layer follows `source`, which is called x. The message points at the line of the blamed key,
// or at the layer's if that key is left out.
void expect_refusals(const std::string& source, std::initializer_list<BadLayer> cases) {
  for (const BadLayer& c : cases) {
    SCOPED_TRACE(c.keys);
    const std::string keys = std::regex_replace(c.keys, std::regex(", (\\w+:)"), ",\n  $1");
    const std::size_t blamed = keys.find(fmt::format("  {}:", c.blamed));
    const auto line =
        2 + std::ranges::count(keys.substr(0, blamed == std::string::npos ? 0 : blamed), '\n');
    const std::string message =
        refusal([&] { layers(fmt::format("{{name: x, {}}},\n  {{{}}}", source, keys)); });
    EXPECT_TRUE(contains(message, fmt::format("test.yaml:{}:", line)));
    EXPECT_TRUE(contains(message, c.complaint));
  }
}

constexpr const char* kSomeMaps = "op: gelu, input: {shape: [1,6,4,5]}";

TEST(BadKeys, OfMovesAndResizes) {
  expect_refusals(
      kSomeMaps,
      {{"op: slice, starts: [0,0], ends: [1]", "starts", "differ in length"},
       {"op: slice, starts: [0], ends: [1], steps: [0]", "steps", "a step is 0"},
       {"op: slice, starts: [0], ends: [1], axes: [4]", "op", "no axis 4"},
       {"op: slice, starts: [0,0], ends: [1,1], axes: [1,-3]", "axes", "twice"},
       {"op: slice, starts: [3], ends: [3], axes: [1]", "ends", "nothing of axis 1 is left"},
       {"op: gather, indices: [6], axis: 1", "indices", "no index 6; use -6 to 5"},
       {"op: gather, indices: []", "indices", "list"},
       {"op: pad, pads: [1,1]", "pads", "it takes 8 pads"},
       {"op: pad, pads: [0,0,4,0,0,0,0,0], mode: reflect", "pads", "pad it by at most 3"},
       {"op: pad, pads: [0,0,0,0,0,0,0,0], mode: mirror", "mode", "reflect"},
       {"op: expand, shape: [3,1]", "shape", "broadcast"},
       {"op: tile, repeats: [2]", "repeats", "one number for each axis"},
       {"op: depth_to_space, blocksize: 2", "blocksize", "C a multiple of 4"},
       {"op: space_to_depth, blocksize: 2", "blocksize", "H and W multiples of 2"},
       {"op: reshape, shape: [-1], reinterpret: {type: uint8}", "reinterpret", "keep the type"},
       {"op: resize", "scales", "give 'sizes' or 'scales'"},
       {"op: resize, sizes: [1,6,8,10]", "sizes", "[height, width]"},
       {"op: resize, scales: [0.1,1]", "scales", "nothing is left of 4 rows"},
       {"op: resize, scales: [2,2], mode: cubic", "mode", "linear"}});
}

TEST(BadKeys, OfWindowsAndReductions) {
  expect_refusals(
      kSomeMaps,
      {{"op: conv_transpose, filters: 4, kernel: 2, groups: 4", "groups", "common divisor"},
       {"op: conv_transpose, filters: 1, kernel: 2, padding: 3", "padding", "the whole output"},
       {"op: conv_transpose, filters: 1, kernel: 2, padding: [1,1,1]", "padding", "has no depth"},
       {"op: conv_transpose, filters: 1, kernel: 2, output_padding: [1]", "output_padding",
        "[height, width]"},
       {"op: conv_transpose, filters: 1, kernel: 2, stride: 100", "stride", "over 4096 phases"},
       {"op: conv, filters: 1, kernel: [1,1,1]", "kernel", "the input has no depth"},
       {"op: conv, filters: 1, kernel: 1, bias: {convert: true}", "bias", "file with a scale"},
       {"op: reduce, function: median", "function", "mean"},
       {"op: reduce, function: sum, axes: [1,1]", "axes", "twice"},
       {"op: argmax, axis: 4", "axis", "axis 4"},
       {"op: argmax, output: {type: int8}", "output", "int64"},
       {"op: softmax, axis: -5", "axis", "axis -5"},
       {"op: groupnorm, groups: 4", "groups", "a multiple of the 4 groups"},
       {"op: lrn, size: 0", "size", "255"}});
  expect_refusals("op: gelu, input: {shape: [1,2,3,4,5]}",
                  {{"op: maxpool, kernel: [2,2]", "kernel", "[depth, height, width]"},
                   {"op: conv, filters: 1, kernel: [4,1,1]", "kernel", "spans 4 planes"},
                   {"op: conv_transpose, filters: 1, kernel: 2", "input", "[N,C,H,W]"},
                   {"op: resize, scales: [2,2]", "input", "[N,C,H,W]"},
                   {"op: lrn, size: 3", "input", "[N,C,H,W]"}});
}

TEST(BadKeys, OfFunctionsAndSequences) {
  expect_refusals(kSomeMaps,
                  {{"op: sigmoid, alpha: 2", "alpha", "unknown key"},
                   {"op: function, activation: {function: elu, beta: 1}", "beta", "unknown key"},
                   {"op: function, activation: {table: [1,2], scale: 1, zero_point: 0}",
                    "activation", "256 numbers"},
                   {"op: tanh, output: {type: int64}", "output", "only indices are int64"},
                   {"op: sub, input: [x, {shape: [4]}]", "input", "broadcast"},
                   {"op: lstm, hidden: 4", "input", "[time,batch,features]"}});
  expect_refusals(
      "op: gelu, input: {shape: [3,2,8]}",
      {{"op: lstm, hidden: 4, input: [x, {shape: [1,2,5]}]", "input", "first states, each [1,2,4]"},
       {"op: gru, hidden: 4, input: [x, {shape: [1,2,4]}, {shape: [1,2,4]}]", "input", "at most 1"},
       {"op: gru, hidden: 1, recurrent_weights: {scale: [1,2,3]}", "recurrent_weights",
        "one scale"},
       {"op: rotary, heads: 8", "heads", "an even size for each of 8 heads"},
       {"op: rotary, positions: [1]", "positions", "2 tokens"},
       {"op: rotary, input: [x, {shape: [4]}]", "input", "one even size"},
       {"op: rotary, heads: 2, input: [x, {shape: [8]}]", "input", "remove heads"}});
  expect_refusals("op: linear, features: 4, output: {type: int32}, input: {shape: [2,8]}",
                  {{"op: div, input: [x, x]", "input", "a divisor has 8 bits"},
                   {"op: reduce, function: l2", "input", "rescale them to 8 bits"}});
}

}  // namespace
}  // namespace packsim
