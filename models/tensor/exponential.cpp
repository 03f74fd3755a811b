#include "models/tensor/exponential.h"

#include <cmath>
#include <numbers>

namespace packsim {
namespace {

// 2^(-i * step) in Q30.
std::array<std::int64_t, 256> powers_of_two(double step) {
  std::array<std::int64_t, 256> table{};
  for (int i = 0; i < 256; ++i) table[i] = std::llround(std::exp2(Exponential::kBits - i * step));
  return table;
}

}  // namespace

Exponential::Exponential(double scale)
    : to_octaves_(Multiplier::of(scale * std::numbers::log2e * 65536)) {}

std::int64_t Exponential::power(std::int64_t octaves) {
  static const auto kCoarse = powers_of_two(1.0 / 256);
  static const auto kFine = powers_of_two(1.0 / 65536);
  if ((octaves >> 16) > kBits) return 0;
  return shift_rounded(kCoarse[(octaves >> 8) & 255] * kFine[octaves & 255],
                       kBits + static_cast<int>(octaves >> 16));
}

}  // namespace packsim
