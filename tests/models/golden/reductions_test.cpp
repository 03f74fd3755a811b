// Reductions, softmax and norms along any axes, against their definitions.
#include "tests/models/golden/by_formula.h"

namespace packsim {
namespace {

TEST_F(ByHand, AReductionTakesRealValuesAlongItsAxes) {
  // Real values [[3, -8, 0], [4, 6, -2]].
  expect_results("op: reduce, output: {scale: 0.5}, input: " +
                     given({2, 3}, {16, -6, 10, 18, 22, 6}, "scale: 0.5, zero_point: 10"),
                 {{"axes: [0], function: sum", {14, -4, -4}},
                  {"axes: [0], function: mean", {7, -2, -2}},
                  {"axes: [0], function: max", {8, 12, 0}},
                  {"axes: [0], function: min", {6, -16, -4}},
                  {"axes: [0], function: l1", {14, 28, 4}},
                  {"axes: [0], function: l2", {10, 20, 4}},
                  {"axes: [0], function: sum_square", {50, 127, 8}},
                  {"axes: [-1], function: sum", {-10, 16}},
                  {"function: mean", {1}}});
}

TEST_F(ByFormula, AReductionsAxesNeedNotBeNeighbours) {
  const Known x = drawn({3, 4, 5, 6}, 0.1, -7);
  expect_formula(
      "op: reduce, function: mean, axes: [0,2], keepdims: false, output: {scale: 0.05}, input: " +
          x.yaml,
      {4, 6}, kRounded, [&](const Shape& at) {
        double sum = 0;
        for_each_place({3, 5}, [&](const Shape& k) { sum += x({k[0], at[0], k[1], at[1]}); });
        return sum / 15;
      });
}

TEST_F(ByHand, ArgmaxAndArgminGiveTheFirstOfEqualsUnlessToldOtherwise) {
  expect_results("input: " + given({2, 3, 2}, {5, -1, 9, -1, 9, -7, 0, 2, -3, 8, -3, 2}),
                 {{"op: argmax", {0, 1, 0, 1, 0, 1}},
                  {"op: argmax, axis: 1", {1, 0, 0, 1}},
                  {"op: argmax, axis: 1, select_last_index: true", {2, 1, 0, 1}},
                  {"op: argmin, axis: -2, output: {type: int32}", {0, 2, 1, 0}},
                  {"op: argmin, axis: 1, select_last_index: true", {0, 2, 2, 2}},
                  {"op: argmin, axis: 2", {1, 1, 1, 0, 0, 0}}});
}

TEST_F(ByFormula, SoftmaxAndItsLogarithmRunAlongAnyAxis) {
  const Known x = drawn({3, 5, 4, 6}, 0.02, 20);
  for (int axis = 0; axis < 4; ++axis) {
    const auto share = [&](const Shape& at) {
      double total = 0;
      Shape other = at;
      for (other[axis] = 0; x.holds(other); ++other[axis]) total += std::exp(x(other));
      return std::exp(x(at)) / total;
    };
    const std::string layer = fmt::format("op: softmax, axis: {}, input: {}", axis, x.yaml);
    expect_formula(layer, x.shape, 1, share);
    expect_formula(layer + ", log: true, output: {scale: 0.03, zero_point: 127}", x.shape, 1,
                   [&](const Shape& at) { return std::log(share(at)); });
  }
}

TEST_F(ByFormula, GroupAndInstanceNormsSpanTheirChannelsAndAllPositions) {
  const Known x = drawn({2, 6, 3, 5}, 0.02, 30);
  const Known gain = drawn({6}, 0.01);
  const Known shift = drawn({6}, 0.005, 0, Type::int32);
  for (const auto& [op, size] : {std::pair{"groupnorm, groups: 2", 3}, {"instancenorm", 1}}) {
    const auto normalised = [&, channels = size](const Shape& at) {
      double mean = 0;
      double energy = 0;
      for_each_place({channels, 3, 5}, [&](const Shape& k) {
        const double value = x({at[0], at[1] / channels * channels + k[0], k[1], k[2]});
        mean += value / (channels * 15);
        energy += value * value / (channels * 15);
      });
      return (x(at) - mean) / std::sqrt(energy - mean * mean + 0.5);
    };
    const std::string layer =
        fmt::format("op: {}, epsilon: 0.5, output: {{scale: 0.02}}, input: {}", op, x.yaml);
    expect_formula(layer + ", affine: false", x.shape, 1, normalised);
    expect_formula(
        layer + ", weights: " + gain.yaml + ", bias: " + shift.yaml, x.shape, 1,
        [&](const Shape& at) { return normalised(at) * gain({at[1]}) + shift({at[1]}); });
  }
}

TEST_F(ByFormula, ALocalResponseNormsEvenWindowHasMoreChannelsAfterItsOwn) {
  const Known x = drawn({2, 7, 2, 3}, 0.05, -10);
  for (const Index size : {1, 4, 5}) {
    expect_formula(fmt::format("op: lrn, size: {}, alpha: 0.3, beta: 0.6, bias: 2, "
                               "output: {{scale: 0.025}}, input: {}",
                               size, x.yaml),
                   x.shape, 1, [&](const Shape& at) {
                     double energy = 0;
                     for (Index c = at[1] - (size - 1) / 2; c <= at[1] + size / 2; ++c)
                       energy += std::pow(x({at[0], c, at[2], at[3]}), 2);
                     return x(at) / std::pow(2 + 0.3 * energy / to_real(size), 0.6);
                   });
  }
}

}  // namespace
}  // namespace packsim
