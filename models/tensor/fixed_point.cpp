#include "models/tensor/fixed_point.h"

#include <bit>
#include <cmath>

namespace packsim {
namespace {

constexpr int kLongestShift = 120;

// Of x in Q16.
std::int64_t normal_cdf(std::int64_t x) {
  const auto& table = normal_cdf_table();
  const std::int64_t place = std::clamp(x, -kNormalCdfReach, kNormalCdfReach) + kNormalCdfReach;
  const std::int64_t i = place >> kNormalCdfStepBits;
  const std::int64_t rise = (table[i + 1] - table[i]) * (place - (i << kNormalCdfStepBits));
  return table[i] + shift_rounded(rise, kNormalCdfStepBits);
}

}  // namespace

const std::array<std::int32_t, 1026>& normal_cdf_table() {
  static const auto kTable = [] {
    std::array<std::int32_t, 1026> table{};
    for (int i = 0; i < 1026; ++i) {
      const double cdf = 0.5 * std::erfc((8 - i / 64.0) / std::sqrt(2.0));
      table[i] = static_cast<std::int32_t>(std::lround(std::ldexp(cdf, kNormalCdfBits)));
    }
    return table;
  }();
  return kTable;
}

std::int64_t divide_rounded(std::int64_t value, std::int64_t divisor) {
  std::int64_t quotient = value / divisor;
  if (value % divisor < 0) --quotient;
  const std::int64_t twice_rest = 2 * (value - quotient * divisor);
  const bool up = twice_rest > divisor || (twice_rest == divisor && (quotient & 1) != 0);
  return quotient + (up ? 1 : 0);
}

Multiplier Multiplier::of(double factor) {
  int exponent = 0;
  const double fraction = std::frexp(std::min(factor, 0x1p40), &exponent);
  return normalised(static_cast<std::int64_t>(std::ldexp(fraction, 53)), 53 - exponent);
}

Multiplier Multiplier::normalised(Wide numerator, int shift) {
  const auto high = static_cast<std::uint64_t>(numerator >> 64);
  const auto bits =
      static_cast<int>(high != 0 ? 64 + std::bit_width(high)
                                 : std::bit_width(static_cast<std::uint64_t>(numerator)));
  int excess = std::max(bits - 31, 0);
  if (shift_rounded(numerator, excess) > INT32_MAX) ++excess;
  if (numerator == 0 || shift - excess > kLongestShift) return {};
  // A factor of 2^31 or more saturates every output that is not 0, and so does this one.
  if (shift < excess) return {.mantissa = INT32_MAX, .shift = 0};
  return {.mantissa = static_cast<std::int32_t>(shift_rounded(numerator, excess)),
          .shift = shift - excess};
}

Multiplier Multiplier::divided_by(std::int64_t divisor) const {
  return normalised((Wide{mantissa} << 64) / divisor, shift + 64);
}

OutputStage OutputStage::of(const Quantization& output, Activation activation,
                            const FunctionTable* table) {
  OutputStage stage{.type = output.type,
                    .zero_point = output.zero_point,
                    .low = lowest(output.type),
                    .high = highest(output.type),
                    .gelu = activation == Activation::gelu,
                    .to_gate = Multiplier::of(output.scale * 256)};
  if (table != nullptr) stage.table = table->axis;
  if (table != nullptr && table->axis.gates)
    stage.to_gate = Multiplier::of(output.scale / 256 / table->axis.unit());
  if (activation == Activation::relu || activation == Activation::relu6) {
    stage.low = output.zero_point;
  }
  if (activation == Activation::relu6) {
    const double six = std::nearbyint(6 / output.scale) + output.zero_point;
    stage.high = static_cast<std::int32_t>(std::min<double>(stage.high, six));
  }
  return stage;
}

std::int64_t OutputStage::gelu_lsbs(std::int64_t fine) const {
  const Wide product = Wide{fine} * normal_cdf(to_gate(fine));
  return static_cast<std::int64_t>(shift_rounded(product, kNormalCdfBits + 8));
}

std::int64_t OutputStage::gated_lsbs(std::int64_t fine, const TableEntries& entries) const {
  const Wide product = Wide{fine} * blend(to_gate(fine), entries);
  return static_cast<std::int64_t>(
      shift_rounded(product, kGateBits + TableAxis::kFractionBits + 8));
}

Addition Addition::of(double scale_a, double scale_b, double output_scale) {
  // With weights up to 2^22, two 9-bit operands add up within 32 bits.
  const double unit = std::ldexp(std::max(scale_a, scale_b), -22);
  return {.weight_a = static_cast<std::int32_t>(std::lround(scale_a / unit)),
          .weight_b = static_cast<std::int32_t>(std::lround(scale_b / unit)),
          .to_output = Multiplier::of(unit / output_scale)};
}

Alignment Alignment::of(double scale_a, double scale_b, double output_scale, Type output) {
  const int bits = output == Type::int32 ? 0 : 8;
  const double unit = std::ldexp(output_scale, -bits);
  return {Multiplier::of(scale_a / unit), Multiplier::of(scale_b / unit), {1, bits}};
}

}  // namespace packsim
