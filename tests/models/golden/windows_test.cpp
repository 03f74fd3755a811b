// Transposed and 3-D windows, against their definitions.
#include "tests/models/golden/by_formula.h"

namespace packsim {
namespace {

TEST_F(ByHand, ATransposedConvolutionAddsACopyOfItsKernelForEachInput) {
  expect_results(
      "op: conv_transpose, filters: 1, kernel: [1,3], output: {type: int32}, input: " +
          counting({1, 1, 1, 2}) + ", weights: " + given({1, 1, 1, 3}, {1, 10, 100}),
      {{"stride: 1", {1, 12, 120, 200}},
       {"stride: [1,2]", {1, 10, 102, 20, 200}},
       {"stride: [1,2], padding: [0,1], output_padding: [0,1]", {10, 102, 20, 200}},
       {"stride: [1,2], padding: same", {1, 10, 102, 20}},
       {"stride: [1,2], dilation: [1,2]", {1, 0, 12, 0, 120, 0, 200}},
       {"stride: [1,4], bias: " + given({1}, {5}, "", Type::int32), {6, 15, 105, 5, 7, 25, 205}}});
}

TEST_F(ByFormula, ATransposedConvolutionScattersEachGroupsProducts) {
  struct Geometry {
    Index kernel, stride, dilation, padding, extra;
  };
  const Known x = drawn({2, 4, 3, 5}, 0.5, 9);
  for (const Geometry& g : std::initializer_list<Geometry>{
           {2, 2, 1, 0, 0}, {3, 2, 1, 1, 1}, {4, 2, 1, 1, 0}, {3, 3, 2, 2, 2}, {5, 2, 3, 4, 0}}) {
    const Known w = drawn({4, 3, g.kernel, g.kernel}, 0.25, -4);
    const auto place = [&](Index i, Index k) { return i * g.stride + k * g.dilation - g.padding; };
    const auto size = [&](Index n) { return place(n - 1, g.kernel - 1) + 1 - g.padding + g.extra; };
    std::map<Shape, double> sums;
    for_each_place(x.shape, [&](const Shape& i) {
      for_each_place({3, g.kernel, g.kernel}, [&](const Shape& k) {
        sums[{i[0], i[1] / 2 * 3 + k[0], place(i[2], k[1]), place(i[3], k[2])}] +=
            x(i) * w({i[1], k[0], k[1], k[2]});
      });
    });
    expect_formula(
        fmt::format("op: conv_transpose, filters: 6, groups: 2, kernel: {0}, stride: {1}, "
                    "dilation: {2}, padding: {3}, output_padding: [{4},{4}], input: {5}, "
                    "weights: {6}, output: {{type: int32}}",
                    g.kernel, g.stride, g.dilation, g.padding, g.extra, x.yaml, w.yaml),
        {2, 6, size(3), size(5)}, 0, [&](const Shape& at) { return sums[at]; });
  }
}

// The next two tests' window, and the element of a channel that its tap `k` reads.
constexpr const char* kVolumeWindow =
    "kernel: [3,2,3], stride: [2,1,2], dilation: [1,2,1], padding: [1,0,2,1,1,0], input: ";
Shape volume_tap(const Shape& at, Index channel, const Shape& k) {
  return {at[0], channel, 2 * at[2] + k[0] - 1, at[3] + 2 * k[1], 2 * at[4] + k[2] - 2};
}

TEST_F(ByFormula, AConvolutionOfVolumesSlidesAlongThreeAxes) {
  const Known x = drawn({2, 4, 5, 4, 7}, 0.5, 9);
  const Known w = drawn({6, 2, 3, 2, 3}, 0.25, -4);
  expect_formula(
      "op: conv, filters: 6, groups: 2, output: {type: int32}, weights: " + w.yaml + ", " +
          kVolumeWindow + x.yaml,
      {2, 6, 3, 3, 4}, 0, [&](const Shape& at) {
        double sum = 0;
        for_each_place({3, 2, 3, 2}, [&](const Shape& k) {
          sum += x(volume_tap(at, at[1] / 3 * 2 + k[3], k)) * w({at[1], k[3], k[0], k[1], k[2]});
        });
        return sum;
      });
}

TEST_F(ByFormula, PoolsOfVolumesIgnorePaddingUnlessToldToCountIt) {
  const Known x = drawn({2, 3, 5, 4, 7}, 0.5, 9);
  const auto window = [&](const Shape& at) {
    std::vector<double> held;
    for_each_place({3, 2, 3}, [&](const Shape& k) {
      if (const Shape tap = volume_tap(at, at[1], k); x.holds(tap)) held.push_back(x(tap));
    });
    return held;
  };
  const auto sum = [&](const Shape& at) {
    const std::vector<double> held = window(at);
    return std::reduce(held.begin(), held.end());
  };
  const std::string keys = kVolumeWindow + x.yaml;
  const Shape shape{2, 3, 3, 3, 4};
  expect_formula("op: maxpool, " + keys, shape, 0,
                 [&](const Shape& at) { return std::ranges::max(window(at)); });
  expect_formula("op: avgpool, " + keys, shape, kRounded,
                 [&](const Shape& at) { return sum(at) / to_real(std::ssize(window(at))); });
  expect_formula("op: avgpool, count_padding: true, output: {scale: 0.2}, " + keys, shape, kRounded,
                 [&](const Shape& at) { return sum(at) / 18; });
  expect_results("kernel: global, input: " + counting({1, 2, 3, 1, 3}),
                 {{"op: maxpool", {9, 18}}, {"op: avgpool", {5, 14}}});
}

}  // namespace
}  // namespace packsim
