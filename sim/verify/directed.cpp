#include "sim/verify/directed.h"

namespace packsim {

std::vector<std::string> directed_layers(const EngineConfig& engine) {
  // DEEP is a reduction of over two passes, and WIDE and TAIL are 3 and 1 more filters than the
  // lanes take.
  const std::string algorithm = engine.winograd_tile() != 0 ? "winograd" : "direct";
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): a test is several lines
  std::vector<std::string> all{
      // Every product is +255 x -255, and then -255 x -255.
      "{op: conv, algorithm: ALGORITHM, kernel: 3, filters: WIDE, output: {type: int32},"
      " input: {shape: [1,DEEP,6,6], zero_point: -128, range: [127,127]},"
      " weights: {zero_point: 127, range: [-128,-128]}},"
      "{op: linear, features: WIDE, output: {type: int32}, weights: {type: uint8, zero_point: 255, "
      "range: [0,0]},"
      " input: {shape: [3,DEEP], type: uint8, zero_point: 255, range: [0,0]}}",
      // Halves round to even.
      "{op: linear, features: 37, input: {shape: [9,3], scale: 1, range: [-5,5]},"
      " weights: {scale: 1, range: [-5,5]}, output: {scale: 2}},"
      "{op: linear, features: 5, input: {shape: [40,2], scale: 1, range: [-9,9]},"
      " weights: {scale: [1,2,4,8,0.5], range: [-9,9]}, bias: {range: [-9,9]}, output: {scale: 8}}",
      // Factors above 2^31 and below 2^-64, and biases that fill their words.
      "{op: linear, features: 4, input: {shape: [9,5], scale: 1}, weights: {scale: "
      "[1e12,1,1e-9,1e-25]}, output: {scale: 1}},"
      "{op: linear, features: 33, input: {shape: [3,5], scale: 1}, weights: {scale: 1},"
      " bias: {range: [-1000000000,1000000000]}, output: {scale: 7777777, type: uint8, zero_point: "
      "99}}",
      // Passes of one issue and one weight beat, which add into one sum back to back.
      "{op: linear, features: 1, input: {shape: [1,DEEP]}, bias: true},"
      "{op: conv, kernel: 1, filters: 1, input: {shape: [1,1,1,1]}}",
      "{op: conv, kernel: 3, padding: 1, stride: 2, filters: 11, groups: 11, input: {shape: "
      "[2,11,7,9]}, mapping: {lanes: positions}},"
      "{op: conv, kernel: [2,5], dilation: [3,2], padding: [9,4,0,7], filters: WIDE, bias: true, "
      "mapping: {lanes: filters}}",
      "{op: trmm, input: [{shape: [DEEP,DEEP]}, {shape: [DEEP,3]}], mapping: {lanes: positions}},"
      "{op: trmm, triangle: upper, offset: 2, input: [{shape: [DEEP,DEEP]}, {shape: [DEEP,WIDE]}], "
      "mapping: {lanes: filters}}",
      "{op: trmm, offset: -7, input: [{shape: [23,DEEP]}, {shape: [DEEP,2]}], mapping: {w: 3}},"
      "{op: trmm, triangle: upper, offset: -5, input: [{shape: [DEEP,19]}, {shape: [19,5]}], "
      "mapping: {lanes: positions}}",
      "{op: attention, lengths: [WIDE,1,0,5,2,13,3], heads: 3, hidden: 21, mask: causal},"
      "{op: attention, lengths: [3,7,1,2], heads: 5, hidden: 10},"
      "{op: attention, lengths: [TAIL], heads: 6, hidden: 6, mask: causal}",
      // Full pieces, and pieces of many axes.
      "{op: transpose, input: {shape: [64,96]}},"
      "{op: transpose, input: {shape: [3,4,5,6]}, axes: [3,1,0,2]},"
      "{op: conv, kernel: 1, filters: 2, input: {shape: [2,19,18,18]}}",
      "{op: conv, algorithm: ALGORITHM, kernel: 3, padding: [1,2,0,3], filters: 6, groups: 3, "
      "input: {shape: [2,3,9,13], zero_point: 40}, mapping: {lanes: positions}},"
      "{op: conv, algorithm: ALGORITHM, kernel: 3, filters: WIDE, activation: relu6, mapping: {w: "
      "2, lanes: filters}}"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  for (std::string& layers : all) {
    for (const auto& [word, value] :
         {std::pair{std::string("DEEP"), std::to_string(2 * engine.depth() + 3)},
          {"WIDE", std::to_string(engine.lanes * engine.columns() + 3)},
          {"TAIL", std::to_string(engine.lanes * engine.columns() + 1)},
          {"ALGORITHM", algorithm}}) {
      for (std::size_t at = 0; (at = layers.find(word)) != std::string::npos;)
        layers.replace(at, word.size(), value);
    }
  }
  return all;
}

}  // namespace packsim
