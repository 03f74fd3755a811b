// Scalar fixed-point arithmetic: real factors as integers, and the way from a wide integer to a
// stored element. Real numbers are used to set these up, never to process an element.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "models/tensor/type.h"

namespace packsim {

// value / 2^shift, to the nearest integer, ties to even.
template <class Integer>
constexpr Integer shift_rounded(Integer value, int shift) {
  if (shift == 0) return value;
  return (value + (Integer{1} << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

// value / divisor for divisor > 0, to the nearest integer, ties to even.
std::int64_t divide_rounded(std::int64_t value, std::int64_t divisor);

// A non-negative real factor, as mantissa / 2^shift with a 31-bit mantissa.
struct Multiplier {
  std::int32_t mantissa = 0;
  std::int32_t shift = 0;

  static Multiplier of(double factor);
  // numerator / 2^shift for a numerator >= 0, rounded to 31 bits.
  static Multiplier normalised(Wide numerator, int shift);
  Multiplier divided_by(std::int64_t divisor) const;
  bool operator==(const Multiplier&) const = default;

  // The product with one rounding, ties to even, held to +-2^47.
  std::int64_t operator()(std::int64_t value) const {
    constexpr Wide kLimit = Wide{1} << 47;
    return static_cast<std::int64_t>(
        std::clamp(shift_rounded(Wide{value} * mantissa, shift), -kLimit, kLimit));
  }
};

enum class Activation { none, relu, relu6, gelu };
inline constexpr std::array<std::string_view, 4> kActivationNames{"none", "relu", "relu6", "gelu"};

// The end of every operator: activation, zero point and saturation.
struct OutputStage {
  Type type = Type::int8;
  std::int32_t zero_point = 0;
  std::int32_t low = 0;  // ReLU and ReLU6 are narrower bounds
  std::int32_t high = 0;
  bool gelu = false;
  Multiplier to_real;  // for GELU: from 1/256 of an output LSB to 1/65536 of a real unit

  static OutputStage of(const Quantization& output, Activation activation);
  bool operator==(const OutputStage&) const = default;

  // The stored element for `to_output(value)` output LSBs.
  std::int32_t operator()(std::int64_t value, Multiplier to_output) const {
    const std::int64_t lsbs = gelu ? gelu_lsbs(to_output(value * 256)) : to_output(value);
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(lsbs + zero_point, low, high));
  }

 private:
  std::int64_t gelu_lsbs(std::int64_t fine) const;
};

// a + b on real values is to_output(a * weight_a + b * weight_b), with zero points removed. A
// weight has at most 22 bits and a sign, so the sum fits int32.
struct Addition {
  std::int32_t weight_a = 0;
  std::int32_t weight_b = 0;
  Multiplier to_output;

  static Addition of(double scale_a, double scale_b, double output_scale);
};

}  // namespace packsim
