// Functions of one element and of two, against their definitions.
#include <fmt/ranges.h>

#include "tests/models/golden/by_formula.h"

namespace packsim {
namespace {

struct Definition {
  std::string name;
  std::string coefficients;
  double output_scale;
  double (*of)(double);
};

const std::vector<Definition>& definitions() {
  static const std::vector<Definition> all{
      {"sigmoid", "", 0.008, [](double x) { return (1 + std::tanh(x / 2)) / 2; }},
      {"silu", "", 0.05, [](double x) { return x * (1 + std::tanh(x / 2)) / 2; }},
      {"hardswish", "", 0.05, [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }},
      {"hardsigmoid", "", 0.008, [](double x) { return std::clamp(x + 2.5, 0.0, 5.0) / 5; }},
      {"hardsigmoid", "alpha: 0.125, beta: 0.25", 0.008,
       [](double x) { return std::clamp(x + 2, 0.0, 8.0) / 8; }},
      {"tanh", "", 0.008, [](double x) { return 1 - 2 / (std::exp(2 * x) + 1); }},
      {"leaky_relu", "", 0.05, [](double x) { return std::max(x, x / 100); }},
      {"leaky_relu", "alpha: 0.25", 0.05, [](double x) { return std::max(x, x / 4); }},
      {"elu", "", 0.05, [](double x) { return x > 0 ? x : std::exp(x) - 1; }},
      {"elu", "alpha: 2", 0.05, [](double x) { return x > 0 ? x : 2 * std::exp(x) - 2; }},
      {"mish", "", 0.05, [](double x) { return x - 2 * x / (std::pow(1 + std::exp(x), 2) + 1); }}};
  return all;
}

std::vector<int> every_int8() {
  std::vector<int> all(256);
  std::iota(all.begin(), all.end(), -128);
  return all;
}

TEST_F(ByFormula, AFunctionOfEightBitsIsRoundedOnce) {
  const Known x = known({256}, every_int8(), 0.06, -9);
  for (const Definition& f : definitions()) {
    expect_formula(fmt::format("op: {}, input: {}, output: {{scale: {}, zero_point: -3}}, {}",
                               f.name, x.yaml, f.output_scale, f.coefficients),
                   x.shape, kRounded, [&](const Shape& at) { return f.of(x(at)); });
  }
}

TEST_F(ByFormula, AFunctionOfSumsIsInterpolatedToWithinOneStep) {
  const Known x = known({256, 1}, every_int8(), 0.06, -9);
  const Known w = known({5, 1}, {7, 31, -64, 101, 127}, 1.0 / 64);
  for (const Definition& f : definitions()) {
    expect_formula(fmt::format("op: linear, features: 5, input: {}, weights: {}, output: {{scale: "
                               "{}, zero_point: -3}}, activation: {{function: {}, {}}}",
                               x.yaml, w.yaml, f.output_scale, f.name, f.coefficients),
                   {256, 5}, 1, [&](const Shape& at) {
                     return f.of(x({at[0], 0}) * w({at[1], 0}));
                   });
  }
}

TEST_F(ByHand, AGivenTableIsReadAtTheNearestEntryOrBetweenTwoAndIsConstantBeyondItsEnds) {
  // The entries at -4, 0, 4 and 8, and the last one.
  std::vector<int> table{-20, 0, 40, 8};
  table.resize(256, 100);
  const std::string activation = fmt::format(
      "activation: {{table: [{}], scale: 4, zero_point: 1, interpolate: ", fmt::join(table, ","));
  expect_results(
      "op: function, output: {scale: 1}, input: " + given({7}, {-100, -3, 0, 1, 3, 7, 127}),
      {{activation + "false}", {-20, -20, 0, 0, 40, 8, 100}},
       {activation + "true}", {-20, -15, 0, 10, 30, 16, 100}}});
}

TEST_F(ByHand, SubDivMaxMinAndPreluBroadcastRealValues) {
  // Real values [[6], [-12]] and [-2, 4, 8].
  expect_results(
      "input: [" + given({2, 1}, {13, -23}, "scale: 0.5, zero_point: 1") + ", " +
          given({3}, {-1, 2, 4}, "scale: 2") + "]",
      {{"op: sub, output: {scale: 1, zero_point: 10}", {18, 12, 8, 0, -6, -10}},
       {"op: sub, output: {type: int32, scale: 0.01}", {800, 200, -200, -1000, -1600, -2000}},
       {"op: div, output: {scale: 0.25}", {-12, 6, 3, 24, -12, -6}},
       {"op: max, output: {scale: 1}", {6, 6, 8, -2, 4, 8}},
       {"op: min, output: {scale: 1}", {-2, 4, 6, -12, -12, -12}},
       {"op: prelu, output: {scale: 1}", {6, 6, 6, 24, -48, -96}},
       {"op: prelu, output: {scale: 0.5}", {12, 12, 12, 48, -96, -128}}});
}

TEST_F(ByHand, DividingByZeroSaturatesUnlessItIsZeroThatIsDivided) {
  EXPECT_EQ(result("op: div, output: {scale: 1}, input: [" + given({3}, {1, -1, 0}) + ", " +
                   given({1}, {5}, "zero_point: 5") + "]"),
            (Values{127, -128, 0}));
}

TEST_F(ByHand, ReinterpretingKeepsTheStoredValuesAndChangesWhatTheyMean) {
  const Result run =
      checked(layers("{name: x, op: reshape, shape: [3], reinterpret: {scale: 4, zero_point: 1}, "
                     "input: " +
                     counting({1, 3}) + "}, {name: y, op: rescale, output: {scale: 1}}"),
              tiny());
  EXPECT_EQ(elements(run.outputs.at("x")), (Values{1, 2, 3}));
  EXPECT_EQ(elements(run.outputs.at("y")), (Values{0, 4, 8}));
}

TEST_F(ByHand, AConvertedBiasIsInTheLsbsOfEachFiltersSums) {
  // The real products are 3 and 12, and the real biases 10 and -20.
  EXPECT_EQ(result("op: linear, features: 2, output: {scale: 1}, input: " +
                   given({1, 1}, {6}, "scale: 0.5") +
                   ", weights: " + given({2, 1}, {4, 2}, "scale: [0.25, 2]") + ", bias: " +
                   given({2}, {1000, -2000}, "scale: 0.01, convert: true", Type::int32)),
            (Values{13, -8}));
}

}  // namespace
}  // namespace packsim
