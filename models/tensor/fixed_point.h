// Scalar fixed-point arithmetic: real factors as integers, and the way from a wide integer to a
// stored element. Real numbers are used to set these up, never to process an element.
#pragma once

#include <algorithm>
#include <optional>

#include "models/tensor/function_table.h"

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
    constexpr std::int64_t kLimit = std::int64_t{1} << 47;
    // 32 bits times a mantissa fit in 63.
    if (value == static_cast<std::int32_t>(value) && shift < 63)
      return std::clamp(shift_rounded(value * mantissa, shift), -kLimit, kLimit);
    return static_cast<std::int64_t>(
        std::clamp<Wide>(shift_rounded(Wide{value} * mantissa, shift), -kLimit, kLimit));
  }
};

// GELU's gate is the standard normal distribution function in Q24: a table over [-8, 8] in steps of
// 1/64, interpolated. These two are in Q16.
inline constexpr int kNormalCdfBits = 24;
inline constexpr std::int64_t kNormalCdfReach = 8 << 16;
inline constexpr int kNormalCdfStepBits = 10;
const std::array<std::int32_t, 1026>& normal_cdf_table();

// The end of every operator: activation, zero point and saturation.
struct OutputStage {
  Type type = Type::int8;
  std::int32_t zero_point = 0;
  std::int32_t low = 0;  // ReLU and ReLU6 are narrower bounds
  std::int32_t high = 0;
  bool gelu = false;
  // From 1/256 of an output LSB: for GELU to 1/65536 of a real unit, for a gate to its axis's
  // units.
  Multiplier to_gate;
  std::optional<TableAxis> table;  // of an activation that runs as one

  static OutputStage of(const Quantization& output, Activation activation,
                        const FunctionTable* table = nullptr);
  bool operator==(const OutputStage&) const = default;

  // The stored element for `to_output(value)` output LSBs. With a table of results those are the
  // units of its axis instead. `entries` are the table's.
  std::int32_t operator()(std::int64_t value, Multiplier to_output,
                          const TableEntries* entries = nullptr) const {
    if (table && table->gates) return saturated(gated_lsbs(to_output(value * 256), *entries));
    if (table) return look_up(to_output(value), *entries);
    return saturated(gelu ? gelu_lsbs(to_output(value * 256)) : to_output(value));
  }

  std::int32_t look_up(std::int64_t units, const TableEntries& entries) const {
    const std::int64_t entry =
        shift_rounded(blend(units, entries), TableAxis::kFractionBits + entry_fraction_bits(type));
    return saturated(entry - (is_wide(type) ? zero_point : 0));
  }

 private:
  std::int32_t saturated(std::int64_t lsbs) const {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(lsbs + zero_point, low, high));
  }
  // Of the two entries around a place on the table's axis, with the place's bits after the point.
  std::int64_t blend(std::int64_t units, const TableEntries& entries) const {
    constexpr int kBits = TableAxis::kFractionBits;
    const TableAxis& axis = table.value();
    const std::int64_t position = std::clamp<std::int64_t>(
        (axis.interpolated ? units : units << kBits) + (std::int64_t{axis.zero_point} << kBits), 0,
        (kTableEntries - 1) << kBits);
    const std::int64_t below = std::min<std::int64_t>(position >> kBits, kTableEntries - 2);
    const std::int64_t rise = (entries[below + 1] - entries[below]) * (position - (below << kBits));
    return (std::int64_t{entries[below]} << kBits) + rise;
  }
  // Both take 1/256 of an output LSB.
  std::int64_t gelu_lsbs(std::int64_t fine) const;
  std::int64_t gated_lsbs(std::int64_t fine, const TableEntries& entries) const;
};

// a + b on real values is to_output(a * weight_a + b * weight_b), with zero points removed. A
// weight has at most 22 bits and a sign, so the sum fits int32.
struct Addition {
  std::int32_t weight_a = 0;
  std::int32_t weight_b = 0;
  Multiplier to_output;

  static Addition of(double scale_a, double scale_b, double output_scale);
};

// Brings two values of any width to one unit, in which they can be added or compared. That is 1/256
// of the output's LSB, or for int32 a whole one.
struct Alignment {
  Multiplier a;
  Multiplier b;
  Multiplier to_output;

  static Alignment of(double scale_a, double scale_b, double output_scale, Type output);
};

// `to_output` over the divisor's magnitude. Dividing by 0 saturates every result but that of 0.
inline Multiplier reciprocal_of(std::int32_t divisor, Multiplier to_output) {
  return divisor == 0 ? Multiplier{INT32_MAX, 0}
                      : to_output.divided_by(divisor < 0 ? -divisor : divisor);
}

}  // namespace packsim
