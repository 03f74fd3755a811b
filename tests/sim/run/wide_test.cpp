// int16 and int32 tensors and int4 weights: their values, what they cost, and what is refused.
#include <cmath>

#include "models/operand/values.h"
#include "tests/support/folder.h"
#include "tests/support/runs.h"

namespace packsim {
namespace {

std::vector<int> wide_results(const std::string& keys) {
  return elements(checked(layers("{name: y, " + keys + "}"), tiny()).outputs.at("y"));
}

TEST(Int16, AProductTakesBothBytesOfEveryValue) {
  const Folder folder;
  const std::string keys = fmt::format(
      R"(op: linear, features: 2, input: {{file: "{}", zero_point: 100}}, weights: {{file: "{}"}}, bias: {{file: "{}"}})",
      folder.save("x.npy", {1, 4}, {32767, -32768, 255, -1}, Type::int16),
      folder.save("w.npy", {2, 4}, {127, -128, 1, 2, 0, 0, 3, -5}),
      folder.save("b.npy", {2}, {-1000, 257}, Type::int32));
  // 32667 * 127 + 32868 * 128 + 155 - 202 - 1000, and 465 + 505 + 257.
  EXPECT_EQ(wide_results(keys + ", output: {type: int32, scale: 1}"), (std::vector{8354766, 1227}));
  EXPECT_EQ(wide_results(keys + ", output: {type: int16, scale: 2, zero_point: -7}"),
            (std::vector{32767, 607}));
}

TEST(Int16, ASumBeyondInt32IsExactUntilItIsScaled) {
  const Folder folder;
  const std::string keys = fmt::format(
      R"(op: linear, features: 1, input: {{file: "{}"}}, weights: {{file: "{}"}}, output: {{type: int32, scale: 4096}})",
      folder.save("x.npy", {1, 32768}, {-32768}, Type::int16),
      folder.save("w.npy", {1, 32768}, {-128}));
  EXPECT_EQ(wide_results(keys), std::vector{1 << (15 + 15 + 7 - 12)});
  EXPECT_TRUE(contains(
      refusal([] { layers("{op: linear, features: 1, input: {shape: [1, 32769], type: int16}}"); }),
      "32768"));
}

TEST(Int16, AnInputCostsTwoPassesAndTwiceItsBytesButOneReadOfTheWeights) {
  const auto cost = [](const char* type) {
    return timed(layers(fmt::format(
                     "{{op: linear, features: 256, input: {{shape: [16, 576], type: {}}}, "
                     "output: {{type: int8}}}}",
                     type)),
                 pack2304())
        .total;
  };
  const Figures narrow = cost("int8");
  const Figures wide = cost("int16");
  EXPECT_EQ(wide.macs, narrow.macs);
  EXPECT_EQ(wide.compute_bound(pack2304()), 2 * narrow.compute_bound(pack2304()));
  EXPECT_EQ(wide.compulsory_bytes - narrow.compulsory_bytes, 16 * 576);
  EXPECT_GE(wide.cycles, wide.compute_bound(pack2304()));
  EXPECT_LT(wide.dram.read_bytes, narrow.dram.read_bytes + Bytes{256} * 576);
}

TEST(Int32, AnRmsNormKeepsSmallValuesBesideAnOutlierOf20000TimesTheirSize) {
  const Folder folder;
  std::vector<int> x(64);
  for (int i = 0; i < 64; ++i) x[i] = (i % 7 - 3) * 30011;
  x[9] = 1800000000;
  double squares = 0;
  for (const int value : x) squares += 1.0 * value * value;
  const std::vector<int> found = wide_results(fmt::format(
      R"(op: rmsnorm, input: {{file: "{}", scale: 0.001}}, weights: {{file: "{}", scale: 0.0001}}, output: {{type: int16, scale: 0.00025}})",
      folder.save("x.npy", {1, 64}, x, Type::int32),
      folder.save("w.npy", {64}, {10000}, Type::int16)));
  for (int i = 0; i < 64; ++i) EXPECT_NEAR(found[i], x[i] / std::sqrt(squares / 64) / 0.00025, 0.6);
}

TEST(Int16, SiluIsWithinAStepOfTheRealFunction) {
  const Folder folder;
  std::vector<int> x(4096);
  for (int i = 0; i < 4096; ++i) x[i] = 16 * i - 32768;
  const std::vector<int> found = wide_results(fmt::format(
      R"(op: linear, features: 1, activation: silu, input: {{file: "{}", scale: 0.001}}, weights: {{file: "{}"}}, output: {{type: int16, scale: 0.001}})",
      folder.save("x.npy", {4096, 1}, x, Type::int16), folder.save("w.npy", {1, 1}, {1})));
  for (int i = 0; i < 4096; ++i)
    ASSERT_NEAR(found[i], x[i] / (1 + std::exp(-0.001 * x[i])), 1) << x[i];
}

TEST(Int16, AResultOfTheUsersValuesThatClipsIsOwnedUpTo) {
  const Folder folder;
  const auto notes = [&](const char* scale) {
    const Workload workload = layers(fmt::format(
        R"({{name: y, op: linear, features: 1, input: {{file: "{}"}}, weights: {{file: "{}"}}, output: {{type: int16, scale: {}}}}})",
        folder.save("x.npy", {1, 1}, {20000}, Type::int16), folder.save("w.npy", {1, 1}, {2}),
        scale));
    return fmt::format("{}", fmt::join(checked(workload, tiny()).notes, " "));
  };
  EXPECT_TRUE(contains(notes("1"), "reached the end of their type, and may be far off, in y"));
  EXPECT_FALSE(contains(notes("2"), "reached the end"));
}

// One filter of 40 channels: a group of 32, and one of 8.
std::string int4_layer(const Folder& folder, int nibble, int multiplier, int zero_point) {
  std::vector<int> nibbles(40, nibble);
  nibbles[1] = -8;
  std::fill(nibbles.begin() + 32, nibbles.end(), 7);
  return fmt::format(
      R"(op: linear, features: 1, input: {{file: "{}"}}, output: {{type: int32}}, weights: {{type: int4, file: "{}", groups: {{multipliers: {{file: "{}"}}, zero_points: {{file: "{}"}}}}}})",
      folder.save("x.npy", {1, 40}, {2}), folder.save("w.npy", {1, 40}, nibbles),
      folder.save("m.npy", {1, 2}, {multiplier, 3}),
      folder.save("z.npy", {1, 2}, {zero_point, -8}));
}

TEST(Int4, AWeightIsItsNibbleLessItsGroupsZeroPointTimesItsMultiplier) {
  const Folder folder;
  EXPECT_EQ(wide_results(int4_layer(folder, 5, 14, 1)),
            std::vector{2 * (31 * 4 * 14 - 9 * 14 + 8 * 15 * 3)});
}

TEST(Int4, WhatTheHardwareCannotExpandIsRefused) {
  const Folder folder;
  const auto refused = [&](int nibble, int multiplier, int zero_point) {
    return refusal([&] { layers("{" + int4_layer(folder, nibble, multiplier, zero_point) + "}"); });
  };
  EXPECT_TRUE(contains(refused(8, 1, 0), "has 8 in the group from channel 0 on, which is no int4"));
  EXPECT_TRUE(contains(refused(0, 16, 1), "which expands to -144"));
  EXPECT_TRUE(contains(refused(0, 17, 0), "the multipliers have 17 at [0,0]"));
  EXPECT_TRUE(contains(refused(0, 1, 8), "the zero_points have 8 at [0,0]"));
  EXPECT_TRUE(contains(
      refusal([] {
        layers(
            "{op: conv, kernel: 1, filters: 1, input: {shape: [1,32,1,1]}, weights: {type: int4}}");
      }),
      "only the weights of a linear layer can be int4"));
}

TEST(Int4, TheWeightsCrossDramInFourAndAQuarterBits) {
  const Result result =
      timed(layers("{op: linear, features: 512, input: {shape: [1, 1024]}, weights: {type: int4}}"),
            pack2304({"dram.model=fixed"}));
  EXPECT_EQ(tensor_reads(result.total), 1024 + 512 * 1024 * 17 / 32);
}

TEST(Int4, TheReportCallsTheUsersWeightsLossy) {
  const Folder folder;
  const Result result = checked(layers("{" + int4_layer(folder, 5, 14, 1) + "}"), tiny());
  EXPECT_TRUE(contains(result.notes.at(0), "int4 weights are lossy"));
}

}  // namespace
}  // namespace packsim
