#include "models/tensor/fixed_point.h"

#include <gtest/gtest.h>

#include <cmath>

#include "models/tensor/exponential.h"
#include "models/tensor/normalisation.h"
#include "tests/support/random_cases.h"

namespace packsim {
namespace {

TEST(Rounding, TiesGoToTheEvenNeighbourOnBothSidesOfZero) {
  const Multiplier half = Multiplier::of(0.5);
  for (const auto& [value, rounded] :
       {std::pair{1, 0}, {3, 2}, {5, 2}, {7, 4}, {-1, 0}, {-3, -2}, {-5, -2}, {4, 2}}) {
    EXPECT_EQ(half(value), rounded) << value;
    EXPECT_EQ(divide_rounded(value, 2), rounded) << value;
  }
  EXPECT_EQ(divide_rounded(-5, 3), -2);
  EXPECT_EQ(divide_rounded(4, 3), 1);
}

TEST(Multiplier, HoldsAnyFactorTo31Bits) {
  RandomCases random(1);
  for (int i = 0; i < 10000; ++i) {
    const double factor = std::exp(3 * random.normal() - 5);
    const Multiplier m = Multiplier::of(factor);
    ASSERT_GE(m.mantissa, 1 << 30);
    ASSERT_NEAR(std::ldexp(m.mantissa, -m.shift) / factor, 1, 0x1p-31);
    const Index divisor = random.between(1, Index{1} << 40);
    const Multiplier part = m.divided_by(divisor);
    ASSERT_NEAR(std::ldexp(part.mantissa, -part.shift) * static_cast<double>(divisor) / factor, 1,
                0x1p-30);
  }
}

TEST(Multiplier, GivesThe128BitProductOnBothSidesOfItsShortcut) {
  constexpr std::int64_t kEdge = std::int64_t{1} << 31;
  for (int shift = 0; shift < 70; ++shift) {
    for (const std::int32_t mantissa : {0, 1 << 30, 1234567891, INT32_MAX}) {
      for (const std::int64_t value :
           {-2 * kEdge, -kEdge - 1, -kEdge, -kEdge / 3, kEdge / 4 * 3, kEdge - 1, kEdge}) {
        const Wide exact = shift_rounded(Wide{value} * mantissa, shift);
        const auto held =
            static_cast<std::int64_t>(std::clamp<Wide>(exact, -(Wide{1} << 47), Wide{1} << 47));
        ASSERT_EQ((Multiplier{mantissa, shift})(value), held) << mantissa << " >> " << shift;
      }
    }
  }
}

TEST(Multiplier, AbsurdFactorsSaturateOrVanishButNeverWrap) {
  const OutputStage finish = OutputStage::of({}, Activation::none);
  EXPECT_EQ(finish(1, Multiplier::of(1e60)), 127);
  EXPECT_EQ(finish(INT32_MIN, Multiplier::of(1e60)), -128);
  EXPECT_EQ(finish(0, Multiplier::of(1e60)), 0);
  EXPECT_EQ(finish(INT32_MAX, Multiplier::of(1e-60)), 0);
}

TEST(OutputStage, ReluStopsAtTheZeroPointAndRelu6AtSix) {
  const Quantization output{.type = Type::uint8, .scale = 0.1, .zero_point = 10};
  const Multiplier one = Multiplier::of(1);
  EXPECT_EQ(OutputStage::of(output, Activation::none)(-4, one), 6);
  EXPECT_EQ(OutputStage::of(output, Activation::relu)(-4, one), 10);
  EXPECT_EQ(OutputStage::of(output, Activation::relu)(300, one), 255);
  EXPECT_EQ(OutputStage::of(output, Activation::relu6)(300, one), 70);
}

TEST(OutputStage, GeluIsWithinOneStepOfTheErfFormAtAnyScale) {
  for (const double scale : {0.001, 0.02, 0.5}) {
    const OutputStage finish = OutputStage::of({.scale = scale}, Activation::gelu);
    for (int value = -10000; value <= 10000; ++value) {
      const double x = value * 0.001;
      const double exact =
          std::clamp(0.5 * x * (1 + std::erf(x / std::sqrt(2.0))) / scale, -128.0, 127.0);
      ASSERT_NEAR(finish(value, Multiplier::of(0.001 / scale)), exact, 0.52)
          << x << " at " << scale;
    }
  }
}

TEST(Exponential, IsOneAtTheMaximumAndFollowsExpBelowIt) {
  const Exponential exponential(0.003);
  EXPECT_EQ(exponential(0), 1 << 30);
  EXPECT_EQ(exponential.weight(0), 255);
  EXPECT_EQ(exponential(Index{1} << 32), 0);
  for (int below = 0; below < 10000; ++below) {
    const double exact = std::exp(-0.003 * below);
    ASSERT_NEAR(std::ldexp(exponential(below), -30), exact, 1e-5 * exact + 1e-9);
    ASSERT_NEAR(exponential.weight(below), 255 * exact, 0.502);
  }
}

TEST(Normalisation, TheLongestRowOfExtremeValuesDoesNotOverflow) {
  // Half the row is -255 and half 255: the mean is 0 and the deviation 255.
  const Normalisation normalise(Type::int8, longest_normalised_row(Type::int8), 0,
                                {.output = 1.0 / 64});
  const auto row = normalise.row(0, Wide{longest_normalised_row(Type::int8)} * 255 * 255);
  EXPECT_EQ(Normalisation::kToOutput(normalise(row, 255, 1, 0)), 64);
  EXPECT_EQ(Normalisation::kToOutput(normalise(row, -255, 1, 0)), -64);
}

TEST(Normalisation, AConstantRowGivesTheBiasEvenWithoutEpsilon) {
  const Normalisation normalise(Type::int8, 4, 0, {});
  EXPECT_EQ(Normalisation::kToOutput(normalise(normalise.row(28, 196), 7, 100, 3)), 3);
}

}  // namespace
}  // namespace packsim
