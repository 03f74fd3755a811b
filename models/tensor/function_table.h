// Any function of one element, as the 256 entries that the vector unit's lanes hold.
#pragma once

#include "models/tensor/activation.h"
#include "models/tensor/type.h"

namespace packsim {

inline constexpr int kTableEntries = 256;

// Where a table's entries lie: entry i belongs to the real value scale * (i - zero_point). Beyond
// its ends a table is constant.
struct TableAxis {
  // An interpolated table is read at a position with this many bits after the point.
  static constexpr int kFractionBits = 8;

  double scale = 1;
  std::int32_t zero_point = 0;
  bool interpolated = false;  // otherwise the nearest entry counts
  bool gates = false;         // an entry is no result, but a factor for the input

  // With an entry for each value that an 8-bit tensor can have.
  static TableAxis of(const Quantization& input) {
    return {input.scale, input.zero_point - lowest(input.type), false};
  }
  // Interpolated, over all the inputs for which the function's stored result still changes. 0 has
  // an entry if it lies among them, since many functions bend there.
  static TableAxis spanning(const RealFunction& function, const Quantization& output);

  double input(int entry) const { return scale * (entry - zero_point); }
  // The real value of one LSB of a position.
  double unit() const { return interpolated ? scale / (1 << kFractionBits) : scale; }
  bool operator==(const TableAxis&) const = default;
};

struct SampledFunction {
  TableAxis axis;
  std::array<double, kTableEntries> values{};  // real, and finite

  static SampledFunction of(const RealFunction& function, const TableAxis& axis);
  double operator()(double x) const;
};

// Results less their zero point. For an 8-bit output they have bits after the point, and so reach
// beyond its range: a result saturates after the interpolation. For a wide one they are whole LSBs,
// and keep the zero point, without which they would not fit.
using TableEntries = std::array<std::int16_t, kTableEntries>;
constexpr int entry_fraction_bits(Type output) { return is_wide(output) ? 0 : 6; }
inline constexpr int kGateBits = 14;  // after the point, of the entries of a table that gates

struct FunctionTable {
  TableAxis axis;
  TableEntries entries{};

  static FunctionTable of(const SampledFunction& function, const Quantization& output);
  // For a function that is its input times a gate. 256 of its own values would be too few for a
  // wide output, but the gate changes only near 0.
  static FunctionTable of_gate(const RealFunction& function);
};

}  // namespace packsim
