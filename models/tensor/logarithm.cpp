#include "models/tensor/logarithm.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace packsim {

const std::array<std::int64_t, 257>& logarithm_table() {
  static const auto kTable = [] {
    std::array<std::int64_t, 257> table{};
    for (int i = 0; i <= 256; ++i)
      table[i] = std::llround(std::ldexp(std::log2(1 + i / 256.0), kLogarithmEntryBits));
    return table;
  }();
  return kTable;
}

std::int64_t binary_logarithm(std::int64_t value) {
  constexpr int kRestBits = 16;  // of the mantissa, after the 8 that choose the entry
  const auto& table = logarithm_table();
  const auto whole = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value)) - 1);
  const auto mantissa = static_cast<std::int64_t>((Wide{value} << (8 + kRestBits)) >> whole);
  const std::int64_t i = (mantissa >> kRestBits) - 256;
  const std::int64_t rise = (table[i + 1] - table[i]) * (mantissa & ((1 << kRestBits) - 1));
  return (std::int64_t{whole} << 16) +
         shift_rounded((table[i] << kRestBits) + rise, kLogarithmEntryBits);
}

Multiplier log_share_to_output(double output_scale) {
  return Multiplier::of(std::numbers::ln2 / 65536 / output_scale);
}

ResponseDamping::ResponseDamping(double alpha_over_size, double beta, double bias,
                                 double input_scale, double output_scale)
    : gain_(Multiplier::of(alpha_over_size / bias * input_scale * input_scale * 65536)),
      beta_(Multiplier::of(beta)),
      to_output_(Multiplier::of(
          std::ldexp(input_scale * std::pow(bias, -beta) / output_scale, -Exponential::kBits))) {}

}  // namespace packsim
