#include "sim/verify/core_directed.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace packsim {
namespace {

// In these, LANES is three more columns than twice the lanes.
std::vector<DirectedTest> element_tests() {
  return {
      {"every entry of a table",
       "{op: sigmoid, input: {shape: [900]}}, {op: tanh, input: {shape: [3,900], type: int16, "
       "scale: 0.0002}, output: {type: int16}}, {op: hardswish, input: {shape: [700], type: "
       "uint8}}"},
      {"gates",
       "{op: gelu, input: {shape: [3000], type: int16, scale: 0.0003}, output: {type: int32, "
       "scale: 1e-8}},"
       "{op: silu, input: {shape: [900], type: int16, scale: 0.0004}, output: {type: int16}},"
       "{op: gelu, input: {shape: [300], type: int32, scale: 1}, output: {type: int32, scale: "
       "0.001}}"},
      {"products with tables",
       "{op: linear, features: 5, input: {shape: [70,9]}, bias: true, weights: {scale: "
       "[0.01,0.02,0.004,0.008,0.03]}, activation: silu},"
       "{op: linear, features: LANES, input: {shape: [40,3], type: int16}, bias: true, activation: "
       "gelu, output: {type: int16}},"
       "{op: linear, features: LANES, input: {shape: [1,7]}, bias: true, activation: tanh}"},
      {"wide operands",
       "{op: mul, input: [{shape: [5,LANES], type: int32, scale: 1}, {shape: [5,LANES], type: "
       "int32, scale: 1}], "
       "output: {type: int32, scale: 3e9}},"
       "{op: sub, input: [{shape: [LANES], type: int32, scale: 1e6}, {shape: [LANES], type: int32, "
       "scale: 1e6}], "
       "output: {type: int32, scale: 1}},"
       "{op: max, input: [{shape: [3,LANES], type: int16}, {shape: [3,1]}], output: {type: int16}},"
       "{op: min, input: [{shape: [2,1,3,1]}, {shape: [4,1,5], type: int16}]},"
       "{op: prelu, input: [{shape: [3,LANES], type: int16}, {shape: [LANES]}], activation: gelu}"},
      // Halves round to even, in the scaler and in the byte that an alignment drops.
      {"ties in the lanes",
       "{op: rescale, input: {shape: [200], scale: 1}, output: {scale: 4}},"
       "{op: sub, input: [{shape: [200], scale: 1}, {shape: [200], scale: 1}], output: {scale: 4}},"
       "{op: avgpool, kernel: [2,3], stride: 1, padding: [1,1], input: {shape: [1,9,5,6], range: "
       "[-3,3]}}"},
      {"divisions",
       "{op: div, input: [{shape: [300], type: int16, scale: 1}, {shape: [300], scale: 1, "
       "zero_point: 9}], output: {type: int32, scale: 0.00002}},"
       "{op: div, input: [{shape: [2,9,LANES], range: [-3,3]}, {shape: [9,1], type: uint8, "
       "zero_point: 200, range: [198,202]}]},"
       "{op: div, input: [{shape: [40], scale: 1}, {shape: [40], scale: 1, range: [-2,2]}], "
       "output: {type: int32, scale: 5e-10}},"
       "{op: div, input: [{shape: [20], scale: 1e-27}, {shape: [20], scale: 1}], output: {scale: "
       "1}}"},
      {"triangles of elements",
       "{op: tradd, input: [{shape: [2,9,LANES]}, {shape: [2,9,LANES]}], offset: 3},"
       "{op: trmul, triangle: upper, offset: -2, input: [{shape: [LANES,7]}, {shape: [LANES,7]}]}"},
      {"indices",
       "{op: tril_indices, rows: 9, cols: 4, offset: -1},"
       "{op: triu_indices, rows: 3, cols: 5000000000, offset: 4999999990},"
       "{op: triu_indices, rows: 4, cols: LANES, offset: -2, output: {type: int32}}"}};
}

std::vector<DirectedTest> row_tests() {
  return {
      {"exponentials",
       "{op: softmax, input: {shape: [12,LANES], type: int16, scale: 0.0004}, output: {type: "
       "int32, scale: 1e-9}},"
       "{op: softmax, log: true, input: {shape: [40,9], scale: 0.05}, output: {type: int32, scale: "
       "1e-6}},"
       "{op: softmax, input: {shape: [3,9], scale: 3}}"},
      {"more rows than a table holds", "{op: softmax, input: {shape: [600,2]}}"},
      {"rows in parts",
       "{op: softmax, input: {shape: [9000]}}, {op: argmin, input: {shape: [9000]}, "
       "select_last_index: true}"},
      {"norms",
       "{op: layernorm, input: {shape: [20,75], type: int32, scale: 1, range: "
       "[-1073741824,1073741823]}, bias: true, output: {type: int16}},"
       "{op: rmsnorm, input: {shape: [3,LANES], type: int16}, weights: {type: int16}, output: "
       "{type: int32}},"
       "{op: layernorm, input: {shape: [9,5], range: [0,1], scale: 0.001}, affine: false, output: "
       "{type: int32}},"
       "{op: groupnorm, groups: 2, input: {shape: [2,6,3,3]}, activation: gelu}"},
      {"reductions",
       "{op: reduce, function: l2, axes: [1], input: {shape: [9,LANES], scale: 1}, output: {type: "
       "int32, scale: 0.004}},"
       "{op: reduce, function: l1, axes: [1], input: {shape: [3,LANES]}, output: {type: int32}},"
       "{op: reduce, function: min, axes: [1], input: {shape: [5,LANES], range: [3,99]}},"
       "{op: reduce, function: max, axes: [1], input: {shape: [5,LANES], range: [-99,-3]}},"
       "{op: argmax, axis: 1, input: {shape: [7,LANES], range: [-2,2]}},"
       "{op: argmax, axis: 1, select_last_index: true, input: {shape: [7,LANES], range: [-2,2]}},"
       "{op: argmin, axis: 1, input: {shape: [7,LANES], range: [-2,2]}}"},
      {"padded attention",
       "{op: attention, lengths: [LANES,2,7], heads: 2, hidden: 8, mask: causal, batching: "
       "padded}"}};
}

std::vector<DirectedTest> window_and_memory_tests() {
  return {
      {"windows of the lanes",
       "{op: maxpool, kernel: 3, stride: 2, padding: 1, dilation: [1,2], input: {shape: "
       "[2,LANES,5,7]}},"
       "{op: avgpool, kernel: global, input: {shape: [1,3,5,5], type: int16}},"
       "{op: maxpool, kernel: 3, input: {shape: [1,3,6,6]}, mapping: {kernel_y: 1}},"
       "{op: lrn, size: 5, alpha: 3, input: {shape: [1,LANES,3,2]}}"},
      {"resizes",
       "{op: resize, sizes: [5,13], mode: linear, input: {shape: [1,LANES,2,5]}},"
       "{op: resize, sizes: [2,4], input: {shape: [1,3,5,11]}}"},
      // Each byte is a burst of its own, so all IDs are in use.
      {"short runs",
       "{op: slice, starts: [0], ends: [700], axes: [1], steps: [150], input: {shape: [90,700]}},"
       "{op: conv_transpose, filters: 2, kernel: 2, stride: 2, input: {shape: [1,2,9,9]}},"
       "{op: slice, starts: [0,0,0], ends: [9,9,299], axes: [1,2,3], steps: [2,2,131], input: "
       "{shape: [3,5,5,300]}}"},
      {"long runs", "{op: add, input: [{shape: [23456]}, {shape: [23456]}]}"},
      // Loads of one row each fill their queue and all pieces, and the program its buffer.
      {"many small commands",
       fmt::format("{{op: embedding, vocabulary: 9, features: 3, indices: [{}]}}",
                   fmt::join(std::vector(90, 7), ","))},
      // A sequence's keys are loaded while the last results of the one before are stored.
      {"loads before stores",
       "{op: attention, lengths: [3,3,3,3,3,3], key_lengths: [60,9,60,30,60,45], heads: 2, hidden: "
       "64}"},
      {"fused layers",
       "{op: conv, kernel: 3, filters: 8, padding: 1, input: {shape: [1,3,20,20]}},"
       "{op: conv, kernel: 1, stride: 2, filters: 4}, {op: maxpool, kernel: 2}"}};
}

}  // namespace

std::vector<DirectedTest> core_tests(const Config& config) {
  std::vector<DirectedTest> all = element_tests();
  std::ranges::move(row_tests(), std::back_inserter(all));
  std::ranges::move(window_and_memory_tests(), std::back_inserter(all));
  for (DirectedTest& test : all) test.set("LANES", std::to_string(2 * config.vector_elements + 3));
  return all;
}

}  // namespace packsim
