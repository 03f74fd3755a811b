// Small cases worked out by hand. Each runs on the hardware too, which must equal the golden model.
#include "tests/models/golden/by_hand.h"

namespace packsim {
namespace {

TEST_F(ByHand, AConvolutionIsACorrelationPlusItsBias) {
  EXPECT_EQ(result("op: conv, filters: 1, kernel: 2, output: {type: int32}, input: " +
                   counting_map() + ", weights: " + given({1, 1, 2, 2}, {1, 0, 0, -2}) +
                   ", bias: " + given({1}, {100}, "", Type::int32)),
            (Values{91, 90, 88, 87}));
}

TEST_F(ByHand, PaddingCountsAsRealZeroWhateverTheZeroPoint) {
  // Real inputs 1 and 2, real weights 2, 3 and 4.
  EXPECT_EQ(
      result("op: conv, filters: 1, kernel: [1,3], padding: [0,1], output: {type: int32}, input: " +
             given({1, 1, 1, 2}, {201, 202}, "zero_point: 200", Type::uint8) +
             ", weights: " + given({1, 1, 1, 3}, {-3, -2, -1}, "zero_point: -5")),
      (Values{11, 8}));
}

TEST_F(ByHand, SamePaddingPutsTheOddElementAtTheEnd) {
  EXPECT_EQ(
      result("op: conv, filters: 1, kernel: [1,2], padding: same, output: {type: int32}, input: " +
             given({1, 1, 1, 3}, {1, 2, 3}) + ", weights: " + given({1, 1, 1, 2}, {1, 10})),
      (Values{21, 32, 3}));
}

TEST_F(ByHand, EachGroupSeesItsOwnChannelsAndEachFilterHasItsOwnScale) {
  EXPECT_EQ(result("op: conv, filters: 2, groups: 2, kernel: 1, output: {scale: 1}, input: " +
                   given({1, 2, 1, 2}, {1, 3, 10, 20}) +
                   ", weights: " + given({2, 1, 1, 1}, {1, 2}, "scale: [0.5, 2]")),
            (Values{0, 2, 40, 80}));
}

TEST_F(ByHand, SumsWrapAt32Bits) {
  EXPECT_EQ(result("op: linear, features: 1, output: {type: int32}, input: " + given({1, 1}, {1}) +
                   ", weights: " + given({1, 1}, {1}) +
                   ", bias: " + given({1}, {INT32_MAX}, "", Type::int32)),
            (Values{INT32_MIN}));
  // 40,000 x 255 x 255 = 2,601,000,000.
  const std::string extreme = given({40000}, {127}, "zero_point: -128");
  EXPECT_EQ(result("op: matmul, output: {type: int32}, input: [" + extreme + ", " + extreme + "]"),
            (Values{-1'693'967'296}));
}

TEST_F(ByHand, AMatmulBroadcastsItsBatch) {
  EXPECT_EQ(result("op: matmul, output: {type: int32}, input: [" + given({1, 2}, {1, 2}) + ", " +
                   given({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}) + "]"),
            (Values{7, 10, 19, 22}));
}

TEST_F(ByHand, PoolsIgnorePaddingUnlessToldToCountIt) {
  const std::string window = "kernel: 2, padding: 1, input: ";
  EXPECT_EQ(result("op: maxpool, " + window + given({1, 1, 2, 2}, {-1, -2, -3, -4})),
            (Values{-1, -2, -3, -4}));
  EXPECT_EQ(result("op: avgpool, " + window + counting_map()), (Values{1, 2, 6, 7}));
  EXPECT_EQ(result("op: avgpool, count_padding: true, " + window + counting_map()),
            (Values{0, 1, 3, 7}));
  // What `ceil` adds beyond the padding is never counted.
  EXPECT_EQ(
      result("op: avgpool, kernel: 2, ceil: true, count_padding: true, input: " + counting_map()),
      (Values{3, 4, 8, 9}));
  EXPECT_EQ(result("op: avgpool, kernel: global, input: " + counting_map()), (Values{5}));
}

TEST_F(ByHand, AddMulAndConcatWorkOnRealValues) {
  // Real values [[1], [-2]] and [2, 4, 6].
  const std::string a = given({2, 1}, {3, -3}, "scale: 0.5, zero_point: 1");
  const std::string b = given({3}, {1, 2, 3}, "scale: 2");
  EXPECT_EQ(result("op: add, output: {scale: 1, zero_point: 10}, input: [" + a + ", " + b + "]"),
            (Values{13, 15, 17, 10, 12, 14}));
  EXPECT_EQ(
      result("op: mul, activation: relu, output: {scale: 0.5}, input: [" + a + ", " + b + "]"),
      (Values{4, 8, 12, 0, 0, 0}));
  EXPECT_EQ(result("op: concat, output: {scale: 1}, input: [" + a + ", " +
                   given({2, 2}, {1, 2, 3, 4}, "scale: 2") + "]"),
            (Values{1, 2, 4, -2, 6, 8}));
}

TEST_F(ByHand, ATransposeMovesElementsAndTwoAreNone) {
  EXPECT_EQ(result("op: transpose, axes: [2,0,1], input: " + given({1, 2, 3}, {1, 2, 3, 4, 5, 6})),
            (Values{1, 4, 2, 5, 3, 6}));
  const Result twice = checked(
      layers(
          "{name: x, op: gelu, input: {shape: [1,32,12,100]}}, {op: transpose, axes: [0,2,1,3]}, "
          "{name: y, op: transpose, axes: [0,2,1,3]}"),
      pack2304());
  EXPECT_TRUE(twice.outputs.at("x") == twice.outputs.at("y"));
}

TEST_F(ByHand, SoftmaxOfTwoEqualScoresIsOneHalfEach) {
  EXPECT_EQ(result("op: softmax, input: " + given({2}, {-100})), (Values{0, 0}));
  EXPECT_EQ(result("op: softmax, output: {type: uint8}, input: " + given({4}, {5})),
            (Values{64, 64, 64, 64}));
}

TEST_F(ByHand, RmsNormDividesEachRowByItsRootMeanSquareAndKeepsItsMean) {
  // The real rows are (1, 7), (-3, -3) and (0, 0). Their roots are 5, 3 and 0.
  const std::string rows = given({3, 2}, {11, 17, 7, 7, 10, 10}, "zero_point: 10");
  EXPECT_EQ(result("op: rmsnorm, epsilon: 0, output: {scale: 0.1}, input: " + rows +
                   ", weights: " + given({2}, {2, -1})),
            (Values{4, -14, -20, 10, 0, 0}));
  // With this epsilon the first root is 7, and the second about 5.745.
  EXPECT_EQ(
      result("op: rmsnorm, epsilon: 24, affine: false, output: {scale: 0.01}, input: " + rows),
      (Values{14, 100, -52, -52, 0, 0}));
}

TEST_F(ByHand, AttentionWithEqualScoresAveragesEachSequenceAlone) {
  const std::string zeros = given({3, 2}, {0});
  EXPECT_EQ(result("op: attention, lengths: [2,0,1], heads: 2, input: [" + zeros + ", " + zeros +
                   ", " + given({3, 2}, {10, -20, 30, 40, 7, 8}) + "]"),
            (Values{20, 10, 20, 10, 7, 8}));
}

TEST_F(ByHand, NeighbouringQueryHeadsShareAHeadOfKeysAndValues) {
  // Scores differ by 200, so a query takes the one value whose key has its sign.
  EXPECT_EQ(
      result("op: attention, lengths: [1], key_lengths: [2], heads: 4, kv_heads: 2, input: [" +
             given({1, 4}, {10, -10, 10, -10}) + ", " + given({2, 2}, {10, -10, -10, 10}) + ", " +
             given({2, 2}, {1, 2, 3, 4}) + "]"),
      (Values{1, 3, 4, 2}));
}

TEST_F(ByHand, ACausalMaskLinesTheLastQueryUpWithTheLastKey) {
  // The scores are equal. No query attends to the second sequence's key, whose value is 99.
  const std::string layer =
      "op: attention, lengths: [2,0,1], key_lengths: [3,1,2], heads: 1, input: [" +
      given({3, 1}, {0}) + ", " + given({6, 1}, {0}) + ", " +
      given({6, 1}, {10, 20, 60, 99, 2, 6}) + "]";
  EXPECT_EQ(result(layer), (Values{30, 30, 4}));
  EXPECT_EQ(result(layer + ", mask: causal"), (Values{15, 30, 4}));
  EXPECT_EQ(result(layer + ", mask: causal, batching: padded"), (Values{15, 30, 4}));
}

}  // namespace
}  // namespace packsim
