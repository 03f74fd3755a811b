#include "sim/verify/directed.h"

#include <fmt/format.h>

#include "sim/verify/core_directed.h"
#include "sim/verify/operand_pairs.h"

namespace packsim {
namespace {

// What only engine_top has.
std::vector<DirectedTest> wide_tests() {
  return {
      // Both bytes of the input are 255 from their zero points, and the biases fill their words.
      {"extreme int16",
       "{op: linear, features: WIDE, output: {type: int32, scale: 257}, bias: {range: "
       "[-1000000000,1000000000]}, weights: {scale: 1, zero_point: 127, range: [-128,-128]},"
       " input: {shape: [3,600], type: int16, scale: 1, zero_point: -32768, range: [32767,32767]}},"
       "{op: linear, features: 4, input: {shape: [9,5], type: int16, scale: 1}, weights: {scale: "
       "[1e12,300,0.5,1e-25]}, output: {type: int32, scale: 1}},"
       "{op: linear, features: 5, input: {shape: [40,2], type: int16, scale: 1, range: [-300,300]},"
       " weights: {scale: [1,2,4,8,256], range: [-9,9]}, bias: {range: [-999,999]}, output: {type: "
       "int16, scale: 8, zero_point: -300}},"
       "{op: conv, kernel: 3, padding: 1, filters: TAIL, activation: relu, bias: true, input: "
       "{shape: [2,3,4,5], type: int16, zero_point: 12345}}"},
      {"int4 weights",
       "{op: linear, features: WIDE, input: {shape: [2,DEEP], type: int16}, weights: {type: int4}, "
       "output: {type: int16}, mapping: {lanes: filters}},"
       "{op: linear, features: 3, input: {shape: [5,333]}, weights: {type: int4, groups: {size: "
       "64}}, mapping: {lanes: positions, w: 256}},"
       "{op: linear, features: 2, input: {shape: [1,600]}, weights: {type: int4, groups: {size: "
       "512}}}"}};
}

std::vector<DirectedTest> corner_tests(const Config& config) {
  const EngineConfig& engine = config.engine;
  // DEEP is a reduction of over two passes, and WIDE and TAIL are 3 and 1 more filters than the
  // lanes take.
  std::vector<DirectedTest> all{
      // Every product is +255 x -255, and then -255 x -255.
      {"extreme operands",
       "{op: conv, algorithm: ALGORITHM, kernel: 3, filters: WIDE, output: {type: int32},"
       " input: {shape: [1,DEEP,6,6], zero_point: -128, range: [127,127]},"
       " weights: {zero_point: 127, range: [-128,-128]}},"
       "{op: linear, features: WIDE, output: {type: int32}, weights: {type: uint8, zero_point: "
       "255, range: [0,0]},"
       " input: {shape: [3,DEEP], type: uint8, zero_point: 255, range: [0,0]}}"},
      // Halves round to even.
      {"ties",
       "{op: linear, features: 37, input: {shape: [9,3], scale: 1, range: [-5,5]},"
       " weights: {scale: 1, range: [-5,5]}, output: {scale: 2}},"
       "{op: linear, features: 5, input: {shape: [40,2], scale: 1, range: [-9,9]},"
       " weights: {scale: [1,2,4,8,0.5], range: [-9,9]}, bias: {range: [-9,9]}, output: {scale: "
       "8}}"},
      // Factors above 2^31 and below 2^-64, and biases that fill their words.
      {"extreme factors",
       "{op: linear, features: 4, input: {shape: [9,5], scale: 1}, weights: {scale: "
       "[1e12,1,1e-9,1e-25]}, output: {scale: 1}},"
       "{op: linear, features: 33, input: {shape: [3,5], scale: 1}, weights: {scale: 1},"
       " bias: {range: [-1000000000,1000000000]}, output: {scale: 7777777, type: uint8, "
       "zero_point: 99}}"},
      // Passes of one issue and one weight beat, which add into one sum back to back.
      {"short passes",
       "{op: linear, features: 1, input: {shape: [1,DEEP]}, bias: true},"
       "{op: conv, kernel: 1, filters: 1, input: {shape: [1,1,1,1]}}"},
      {"groups and padding",
       "{op: conv, kernel: 3, padding: 1, stride: 2, filters: 11, groups: 11, input: {shape: "
       "[2,11,7,9]}, mapping: {lanes: positions}},"
       "{op: conv, kernel: [2,5], dilation: [3,2], padding: [9,4,0,7], filters: WIDE, bias: true, "
       "mapping: {lanes: filters}}"},
      {"square triangles",
       "{op: trmm, input: [{shape: [DEEP,DEEP]}, {shape: [DEEP,3]}], mapping: {lanes: positions}},"
       "{op: trmm, triangle: upper, offset: 2, input: [{shape: [DEEP,DEEP]}, {shape: "
       "[DEEP,WIDE]}], mapping: {lanes: filters}}"},
      {"oblong triangles",
       "{op: trmm, offset: -7, input: [{shape: [23,DEEP]}, {shape: [DEEP,2]}], mapping: {w: 3}},"
       "{op: trmm, triangle: upper, offset: -5, input: [{shape: [DEEP,19]}, {shape: [19,5]}], "
       "mapping: {lanes: positions}}"},
      {"attention",
       "{op: attention, lengths: [WIDE,1,0,5,2,13,3], heads: 3, hidden: 21, mask: causal},"
       "{op: attention, lengths: [3,7,1,2], heads: 5, hidden: 10},"
       "{op: attention, lengths: [TAIL], heads: 6, hidden: 6, mask: causal},"
       "{op: attention, lengths: [1,3], key_lengths: [TAIL,9], heads: 6, kv_heads: 2, hidden: 18, "
       "mask: causal}"},
      // Rows of sums just over a power of two collide, so a product's last sums delay the next. The
      // large matrix only makes room for the others in one block.
      {"bundles of colliding sums", "{op: vgemm, sizes: [[8,1,33], [1,1,1], [48,1,48]]}"},
      // Full pieces, and pieces of many axes.
      {"pieces",
       "{op: transpose, input: {shape: [64,96]}},"
       "{op: transpose, input: {shape: [3,4,5,6]}, axes: [3,1,0,2]},"
       "{op: conv, kernel: 1, filters: 2, input: {shape: [2,19,18,18]}}"},
      {"edge tiles",
       "{op: conv, algorithm: ALGORITHM, kernel: 3, padding: [1,2,0,3], filters: 6, groups: 3, "
       "input: {shape: [2,3,9,13], zero_point: 40}, mapping: {lanes: positions}},"
       "{op: conv, algorithm: ALGORITHM, kernel: 3, filters: WIDE, activation: relu6, mapping: {w: "
       "2, lanes: filters}}"}};
  if (config.has_macros()) std::ranges::move(wide_tests(), std::back_inserter(all));
  for (DirectedTest& test : all) {
    test.set("DEEP", std::to_string(2 * engine.depth() + 3));
    test.set("WIDE", std::to_string(engine.lanes * engine.columns() + 3));
    test.set("TAIL", std::to_string(engine.lanes * engine.columns() + 1));
    test.set("ALGORITHM", engine.winograd_tile() != 0 ? "winograd" : "direct");
  }
  return all;
}

// A convolution with 2 rows of outputs.
struct DirectedWindow {
  Index kernel = 3;
  Index stride = 1;
  Index dilation = 1;
  Index channels = 1;
  Index padding = 0;
  Index filters = 2;
  Index width = 0;  // of the input; 0 for what gives 5 columns of outputs

  // The mapping is pinned, as the mapper might cut the window up until no command has it. For the
  // same reason a block has at least two columns: one alone has no stride.
  std::string layer(const char* lanes) const {
    const auto inputs_for = [&](Index outputs) {
      return (outputs - 1) * stride + (kernel - 1) * dilation + 1 - 2 * padding;
    };
    return fmt::format(
        "{{op: conv, algorithm: direct, kernel: {0}, stride: {1}, dilation: {2}, padding: {3}, "
        "filters: {4}, input: {{shape: [1,{5},{6},{7}], zero_point: -7}}, "
        "mapping: {{kernel_y: {0}, kernel_x: {0}, w: {5}, z: {4}, x: {8}, lanes: {9}}}}}",
        kernel, stride, dilation, padding, filters, channels, inputs_for(2),
        width > 0 ? width : inputs_for(5), width > 0 ? width : 5, lanes);
  }
  DirectedTest test(std::string name) const {
    return {std::move(name), layer("positions") + "," + layer("filters")};
  }
};

// The windows of real networks. With few channels, one pass takes many taps and much padding.
void add_window_tests(std::vector<DirectedTest>& all) {
  Index turn = 0;
  const auto one_to_three = [&] { return turn++ % 3 + 1; };
  for (const Index kernel : {1, 3, 5, 7, 11}) {
    for (const Index stride : {1, 2, 3, 4}) {
      const DirectedWindow window{
          .kernel = kernel, .stride = stride, .channels = one_to_three(), .padding = kernel / 2};
      all.push_back(window.test(fmt::format("kernel {}, stride {}", kernel, stride)));
    }
  }
  for (const Index dilation : {4, 8, 12, 16}) {
    for (const Index padding : {Index{0}, dilation}) {
      const DirectedWindow window{
          .dilation = dilation, .channels = one_to_three(), .padding = padding};
      all.push_back(window.test(fmt::format("dilation {}, padding {}", dilation, padding)));
    }
  }
}

// Sizes at which a counter gains a bit, and neighbouring addresses share their low bits.
void add_power_of_two_tests(std::vector<DirectedTest>& all) {
  for (Index size = 4; size <= 256; size *= 2) {
    all.push_back(
        DirectedWindow{.kernel = 1, .channels = size}.test(fmt::format("{} channels", size)));
    all.push_back(DirectedWindow{.kernel = 1, .channels = 2, .filters = size}.test(
        fmt::format("{} filters", size)));
    all.push_back(DirectedWindow{.channels = 2, .padding = 1, .width = size}.test(
        fmt::format("{} columns", size)));
  }
}

// Two pinned blocks of ROWS rows: of inputs, of weights, or of sums and their results.
struct BankFiller {
  const char* name;
  Buffer buffer;
  const char* layer;
};
constexpr std::array<BankFiller, 3> kBankFillers{{
    {"full input banks", Buffer::input,
     "{op: linear, features: 1, input: {shape: [BOTH,64]}, mapping: {x: ROWS, w: 64}}"},
    {"full weight banks", Buffer::weight,
     "{op: linear, features: BOTH, input: {shape: [1,64]}, mapping: {z: ROWS, w: 64}}"},
    {"full accumulator banks", Buffer::accumulator,
     "{op: linear, features: 8, input: {shape: [BOTH,1]}, output: {type: int32}, mapping: {x: "
     "ROWS, z: 8}}"},
}};

// With the most rows that the compiler takes, so that it holds for any layout of a block. A row is
// 64 bytes, and banks of over 128 KiB would take too long to fill.
std::string with_most_rows(const BankFiller& filler, const Fits& fits) {
  const auto with = [&](Index rows) {
    DirectedTest test{filler.name, filler.layer};
    test.set("ROWS", std::to_string(rows));
    test.set("BOTH", std::to_string(2 * rows));
    return test.layers;
  };
  Index most = 1;
  for (Index too_many = 128 * kKiB / 64 + 1; too_many - most > 1;) {
    const Index rows = (most + too_many) / 2;
    (fits(with(rows), filler.buffer) ? most : too_many) = rows;
  }
  return with(most);
}

}  // namespace

void DirectedTest::set(const std::string& word, const std::string& value) {
  for (std::size_t at = 0; (at = layers.find(word)) != std::string::npos;)
    layers.replace(at, word.size(), value);
}

std::vector<DirectedTest> directed_tests(const Config& config, std::uint64_t seed, const Fits& fits,
                                         bool on_core) {
  std::vector<DirectedTest> all = corner_tests(config);
  add_window_tests(all);
  add_power_of_two_tests(all);
  if (on_core) std::ranges::move(core_tests(config), std::back_inserter(all));

  // The tests are dealt out in turn to pairs of seeds, of which one stalls.
  constexpr std::uint64_t kPairs = kSeedsInARound / 2;
  std::uint64_t dealt = 0;
  const auto next_is_ours = [&] { return dealt++ % kPairs == seed / 2 % kPairs; };
  std::vector<DirectedTest> ours;
  for (const DirectedTest& test : all) {
    if (next_is_ours()) ours.push_back(test);
  }
  for (const BankFiller& filler : kBankFillers) {
    if (next_is_ours()) ours.push_back({filler.name, with_most_rows(filler, fits)});
  }
  if (on_core) return ours;
  // A cell knows of no stalls, so each pair of operands is dealt only once.
  ours.push_back({"operand pairs",
                  operand_pair_layers(static_cast<Index>(seed % kSeedsInARound), kSeedsInARound)});
  return ours;
}

}  // namespace packsim
