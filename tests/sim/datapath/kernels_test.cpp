#include "models/tensor/instructions.h"

#include <fmt/ranges.h>
#include "sim/datapath/scaling.h"
#include "tests/support/folder.h"
#include "tests/support/random_cases.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

TEST(Kernels, AreExactOnEveryInstructionSetOfThisHost) {
  const Folder folder;
  // Two of these products overflow int16, which saturating 8-bit instructions get wrong.
  const Workload extreme =
      layers(fmt::format("{{name: y, op: conv, filters: 33, kernel: 3, output: {{type: int32}}, "
                         "input: {{file: \"{}\"}}, weights: {{file: \"{}\", zero_point: 127}}}}",
                         folder.save("x.npy", {1, 67, 3, 3}, {255}, Type::uint8),
                         folder.save("w.npy", {33, 67, 3, 3}, {-128})));
  for (const Instructions set : instructions_of_host()) {
    SCOPED_TRACE(static_cast<int>(set));
    instructions() = set;
    EXPECT_EQ(elements(checked(extreme, pack2304()).outputs.at("y")),
              std::vector<int>(33, -255 * 255 * 67 * 9));
    for (int seed = 0; seed < 40; ++seed) checked(layers(RandomCases(seed).network()), pack2304());
    checked(layers("{op: conv, input: {shape: [1, 59, 14, 13], zero_point: 9}, filters: 70, "
                   "kernel: 3, algorithm: winograd}"),
            load_config("pack576w"));
  }
}

TEST(Kernels, TakeWindowsWhoseOffsetsComeInSeveralBands) {
  const char* input = "input: {shape: [1, 1, 70, 70]}, kernel: 33, padding: 2";
  checked(
      layers(fmt::format("{{op: avgpool, stride: 1, {0}, mapping: {{y: 42, x: 42}}}},"
                         "{{op: conv, filters: 1, {0}, mapping: {{y: 42, x: 42, kernel_y: 33}}}},"
                         "{{op: conv, filters: 2, {0}, mapping: {{y: 42, x: 42, kernel_y: 33}}}}",
                         input)),
      pack2304());
}

TEST(Kernels, TakeAZeroPointForEachFilterInEveryKindOfBlock) {
  std::vector<int> zero_points(40);
  for (int f = 0; f < 40; ++f) zero_points[f] = f * 97 % 256 - 128;
  const std::string keys =
      fmt::format("weights: {{zero_point: [{}]}}", fmt::join(zero_points, ","));
  const Workload workload = layers(fmt::format(
      "{{op: conv, input: {{shape: [2, 21, 9, 9]}}, filters: 40, kernel: 3, padding: 1, {0}}},"
      "{{op: conv, filters: 40, groups: 40, kernel: 3, {0}}},"
      "{{op: conv, filters: 40, groups: 4, kernel: 2, {0}}},"
      "{{op: linear, features: 40, {0}}}",
      keys));
  for (const Config& config : {pack2304({"engines=4"}), tiny({"engines=2"}),
                               load_config("pack576w"), load_config("matrix48")}) {
    const Result simulation = checked(workload, config, {.jitter = 5});
    for (const auto& [name, output] : simulation.outputs) {
      const std::vector<int> values = elements(output);
      EXPECT_LT(std::ranges::count_if(values, [](int v) { return v == -128 || v == 127; }),
                output.size() / 5)
          << name;
    }
  }
  EXPECT_TRUE(contains(
      refusal([] {
        layers("{op: linear, input: {shape: [2]}, features: 3, weights: {zero_point: [1, 2]}}");
      }),
      "2 zero points for 3 filters"));
}

TEST(Scaling, EqualsTheScalarArithmeticAtEveryMagnitude) {
  const RandomStream random(7);
  for (int bits = 0; bits < 56; ++bits) {
    for (const int shift : {0, 1, 8, 14, 15, 31, 62, 63, 100}) {
      // A mantissa of 2^30 makes ties.
      for (const std::int32_t mantissa : {1 << 30, 1234567891, INT32_MAX}) {
        const Multiplier multiplier{mantissa, shift};
        std::vector<std::int64_t> values(70);
        for (std::size_t i = 0; i < values.size(); ++i)
          values[i] = static_cast<std::int64_t>(random.word(i)) >> (63 - bits);
        std::vector<std::int64_t> scaled = values;
        scale_all(scaled, multiplier);
        const std::vector<std::int32_t> sums(values.begin(), values.end());
        const OutputStage stage = OutputStage::of(
            {Type::uint8, 0.05, 100}, bits % 2 == 0 ? Activation::gelu : Activation::none);
        std::vector<Byte> results(sums.size());
        finish_all(sums, multiplier, stage, results.data());
        for (std::size_t i = 0; i < values.size(); ++i) {
          ASSERT_EQ(scaled[i], multiplier(values[i])) << bits << " bits, shift " << shift;
          ASSERT_EQ(results[i], stage(sums[i], multiplier)) << bits << " bits, shift " << shift;
        }
      }
    }
  }
}

}  // namespace
}  // namespace packsim
