// Winograd layers at the limits of its number ranges.
#pragma once

#include <fmt/format.h>

#include "tests/support/folder.h"

namespace packsim {

// Over 4,096 channels. In the first every value is -128. In the others operands are +-255 from
// their zero points, all of one sign or in patterns that the transforms amplify.
inline std::vector<std::string> extreme_winograd_layers(const Folder& folder) {
  std::vector<std::string> all;
  const auto add = [&](const std::vector<int>& inputs, int input_zero,
                       const std::vector<int>& weights, int weight_zero) {
    all.push_back(fmt::format(
        R"({{name: y, op: conv, algorithm: winograd, kernel: 3, filters: 1, output: {{type: int32}}, input: {{file: "{}", zero_point: {}}}, weights: {{file: "{}", zero_point: {}}}}})",
        folder.save(fmt::format("x{}.npy", all.size()), {1, 4096, 6, 6}, inputs), input_zero,
        folder.save(fmt::format("w{}.npy", all.size()), {1, 4096, 3, 3}, weights), weight_zero));
  };
  add({-128}, 0, {-128}, 0);
  add({127}, -128, {-128}, 127);
  add({127, 0, -128, 0, 127, 0}, -128, {127}, -128);
  add({-128, 127}, 127, {127, -128}, -128);
  return all;
}

}  // namespace packsim
