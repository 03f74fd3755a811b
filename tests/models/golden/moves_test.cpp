// The operators that move or resample elements, on cases worked out by hand.
#include "tests/models/golden/by_formula.h"

namespace packsim {
namespace {

TEST_F(ByHand, SliceAndGatherPickElements) {
  expect_results(
      "input: " + counting({3, 4}),
      {{"op: slice, starts: [1], ends: [2]", {5, 6, 7, 8}},
       {"op: slice, starts: [1,-3], ends: [99,-1]", {6, 7, 10, 11}},
       {"op: slice, starts: [0], ends: [4], axes: [-1], steps: [3]", {1, 4, 5, 8, 9, 12}},
       {"op: slice, starts: [-1,3], ends: [-99,0], steps: [-2,-2]", {12, 10, 4, 2}},
       {"op: gather, indices: [2,0]", {9, 10, 11, 12, 1, 2, 3, 4}},
       {"op: gather, indices: [-1,1,1], axis: 1", {4, 2, 2, 8, 6, 6, 12, 10, 10}}});
}

TEST_F(ByHand, PadFillsByItsMode) {
  expect_results("op: pad, pads: [2,1], input: " + given({3}, {1, 2, 3}, "scale: 2, zero_point: 7"),
                 {{"mode: constant", {7, 7, 1, 2, 3, 7}},
                  {"value: -6", {4, 4, 1, 2, 3, 4}},
                  {"value: 1000", {127, 127, 1, 2, 3, 127}},
                  {"mode: edge", {1, 1, 1, 2, 3, 3}},
                  {"mode: reflect", {3, 2, 1, 2, 3, 2}},
                  {"mode: wrap", {2, 3, 1, 2, 3, 1}}});
  expect_results("op: pad, pads: [0,0,1,0,0,0,0,1], input: " + counting({1, 1, 2, 2}),
                 {{"mode: constant", {0, 0, 0, 1, 2, 0, 3, 4, 0}},
                  {"mode: edge", {1, 2, 2, 1, 2, 2, 3, 4, 4}},
                  {"mode: reflect", {3, 4, 3, 1, 2, 1, 3, 4, 3}}});
}

TEST_F(ByHand, ExpandRepeatsAxesOfOneElementAndTileAny) {
  expect_results("input: " + counting({2, 1}),
                 {{"op: expand, shape: [3]", {1, 1, 1, 2, 2, 2}},
                  {"op: expand, shape: [2,1,2]", {1, 1, 2, 2, 1, 1, 2, 2}}});
  expect_results(
      "op: tile, input: " + counting({2, 2}),
      {{"repeats: [1,2]", {1, 2, 1, 2, 3, 4, 3, 4}}, {"repeats: [2,1]", {1, 2, 3, 4, 1, 2, 3, 4}}});
}

TEST_F(ByHand, DepthAndSpaceTradePlacesInEitherOrder) {
  expect_results("op: depth_to_space, blocksize: 2, input: " + counting({1, 8, 1, 2}),
                 {{"mode: dcr", {1, 5, 2, 6, 9, 13, 10, 14, 3, 7, 4, 8, 11, 15, 12, 16}},
                  {"mode: crd", {1, 3, 2, 4, 5, 7, 6, 8, 9, 11, 10, 12, 13, 15, 14, 16}}});
  expect_results("op: space_to_depth, blocksize: 2, input: " + counting({1, 2, 2, 4}),
                 {{"mode: dcr", {1, 3, 9, 11, 2, 4, 10, 12, 5, 7, 13, 15, 6, 8, 14, 16}},
                  {"mode: crd", {1, 3, 2, 4, 5, 7, 6, 8, 9, 11, 10, 12, 13, 15, 14, 16}}});
}

// The input is a ramp, so a linear result is 40 times its coordinate.
TEST_F(ByHand, ResizePlacesItsOutputsByTheCoordinateMode) {
  const std::string ramp = "op: resize, input: " + given({1, 1, 1, 4}, {0, 40, 80, 120});
  expect_results(ramp + ", mode: linear, output: {scale: 1}",
                 {{"scales: [1,2]", {0, 10, 30, 50, 70, 90, 110, 120}},
                  {"scales: [1,2], coordinates: asymmetric", {0, 20, 40, 60, 80, 100, 120, 120}},
                  {"sizes: [1,7], coordinates: align_corners", {0, 20, 40, 60, 80, 100, 120}},
                  {"sizes: [1,1], coordinates: half_pixel", {60}},
                  {"sizes: [1,1], coordinates: pytorch_half_pixel", {0}},
                  {"sizes: [1,2], coordinates: pytorch_half_pixel", {20, 100}},
                  // 2.5 outputs are cut to 2, which leaves 0.8 of the input over.
                  {"scales: [1,0.625]", {12, 76}},
                  {"scales: [1,0.625], coordinates: half_pixel_symmetric", {28, 92}}});
  // The coordinates are 0.5 and 2.5; then 1 and 3; then 0, 0.8, 1.6, 2.4 and 3.2.
  expect_results(
      ramp, {{"sizes: [1,2]", {0, 80}},
             {"sizes: [1,2], nearest_mode: round_prefer_ceil", {40, 120}},
             {"sizes: [1,2], coordinates: tf_half_pixel_for_nn", {40, 120}},
             {"sizes: [1,5], coordinates: asymmetric", {0, 40, 80, 80, 120}},
             {"sizes: [1,5], coordinates: asymmetric, nearest_mode: floor", {0, 0, 40, 80, 120}},
             {"sizes: [1,5], coordinates: asymmetric, nearest_mode: ceil", {0, 40, 80, 120, 120}}});
}

TEST_F(ByFormula, ALinearResizeWeighsItsNeighboursByTheirDistance) {
  const Known x = drawn({2, 3, 5, 7}, 0.1, 11);
  expect_formula("op: resize, mode: linear, sizes: [12,4], output: {scale: 0.08}, input: " + x.yaml,
                 {2, 3, 12, 4}, kRounded, [&](const Shape& at) {
                   const double row = std::clamp((to_real(at[2]) + 0.5) * 5 / 12 - 0.5, 0.0, 4.0);
                   const double column = (to_real(at[3]) + 0.5) * 7 / 4 - 0.5;
                   double sum = 0;
                   for_each_place({5, 7}, [&](const Shape& p) {
                     sum += std::max(1 - std::abs(to_real(p[0]) - row), 0.0) *
                            std::max(1 - std::abs(to_real(p[1]) - column), 0.0) *
                            x({at[0], at[1], p[0], p[1]});
                   });
                   return sum;
                 });
}

}  // namespace
}  // namespace packsim
