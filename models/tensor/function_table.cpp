#include "models/tensor/function_table.h"

#include <algorithm>
#include <cmath>

namespace packsim {
namespace {

double finite(double value) { return std::isnan(value) ? 0 : std::clamp(value, -1e30, 1e30); }

// The point beyond which `stored` is constant, on the side of this sign. It comes in from far
// outside in steps of a quarter of an octave, and then bisects.
double where_it_settles(const RealFunction& stored, double sign) {
  constexpr int kQuarters = 4 * 24;
  const auto point = [&](int i) {
    return i == 0 ? 0 : sign * std::copysign(std::exp2((std::abs(i) - kQuarters) / 4.0), i);
  };
  const double settled = stored(point(2 * kQuarters));
  int i = 2 * kQuarters;
  while (i > -2 * kQuarters && stored(point(i - 1)) == settled) --i;
  double outside = point(i);
  double inside = point(i - 1);
  for (int round = 0; round < 24; ++round) {
    const double middle = (outside + inside) / 2;
    (stored(middle) == settled ? outside : inside) = middle;
  }
  return outside;
}

}  // namespace

TableAxis TableAxis::spanning(const RealFunction& function, const Quantization& output) {
  const RealFunction stored = [&](double x) {
    const double lsbs = std::nearbyint(finite(function(x)) / output.scale);
    if (output.type == Type::int32) return std::clamp<double>(lsbs, INT16_MIN, INT16_MAX);
    return std::clamp<double>(lsbs + output.zero_point, lowest(output.type), highest(output.type));
  };
  double low = where_it_settles(stored, -1);
  double high = where_it_settles(stored, 1);
  if (!(low < high)) low = -(high = 1);
  // Both ends have a spare entry, so that the entries can move to whole multiples of the scale.
  constexpr double kFarthestEntry = 1 << 22;
  const double scale = std::max((high - low) / (kTableEntries - 3), std::abs(low) / kFarthestEntry);
  return {scale, static_cast<std::int32_t>(std::ceil(-low / scale)), true};
}

SampledFunction SampledFunction::of(const RealFunction& function, const TableAxis& axis) {
  SampledFunction sampled{axis};
  for (int i = 0; i < kTableEntries; ++i) sampled.values[i] = finite(function(axis.input(i)));
  return sampled;
}

double SampledFunction::operator()(double x) const {
  double position = std::clamp<double>(x / axis.scale + axis.zero_point, 0, kTableEntries - 1);
  if (!axis.interpolated) position = std::nearbyint(position);
  const int below = std::min(static_cast<int>(position), kTableEntries - 2);
  return std::lerp(values[below], values[below + 1], position - below);
}

FunctionTable FunctionTable::of(const SampledFunction& function, const Quantization& output) {
  FunctionTable table{function.axis};
  for (int i = 0; i < kTableEntries; ++i) {
    double lsbs = function.values[i] / output.scale;
    if (!function.axis.interpolated) lsbs = std::nearbyint(lsbs);  // so that it is rounded once
    if (is_wide(output.type)) lsbs += output.zero_point;
    const double entry = std::nearbyint(std::ldexp(lsbs, entry_fraction_bits(output.type)));
    table.entries[i] = static_cast<std::int16_t>(std::clamp<double>(entry, INT16_MIN, INT16_MAX));
  }
  return table;
}

FunctionTable FunctionTable::of_gate(const RealFunction& function) {
  constexpr double kNearZero = 1e-12;
  const RealFunction gate = [&](double x) {
    return x == 0 ? function(kNearZero) / kNearZero : function(x) / x;
  };
  const Quantization factors{Type::int16, std::ldexp(1, -kGateBits)};
  FunctionTable table = of(SampledFunction::of(gate, TableAxis::spanning(gate, factors)), factors);
  table.axis.gates = true;
  return table;
}

}  // namespace packsim
