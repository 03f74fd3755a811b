#include "sim/formats/float16.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace packsim {
namespace {

constexpr int kFloat16Sign = 0x8000;
constexpr int kFloat16Infinity = 0x7c00;
constexpr int kFloat16Nan = 0x7e00;
constexpr int kFloat16FractionBits = 10;
constexpr int kFloat16LeastExponent = -14;  // of a normal number

}  // namespace

// Without its sign, a finite number's bits are its significand, with the leading one if it has one,
// plus its exponent above the least, shifted past the fraction.
double from_float16(std::uint16_t bits) {
  const int rest = bits & ~kFloat16Sign;
  if (rest > kFloat16Infinity) return std::numeric_limits<double>::quiet_NaN();
  const int above = std::max((rest >> kFloat16FractionBits) - 1, 0);
  const double size = rest == kFloat16Infinity
                          ? std::numeric_limits<double>::infinity()
                          : std::ldexp(rest - (above << kFloat16FractionBits),
                                       above + kFloat16LeastExponent - kFloat16FractionBits);
  return (bits & kFloat16Sign) != 0 ? -size : size;
}

std::uint16_t to_float16(double value) {
  if (std::isnan(value)) return kFloat16Nan;
  const double size = std::min(std::abs(value), 0x1p16);
  const int exponent = size < 0x1p-14 ? kFloat16LeastExponent : std::ilogb(size);
  const auto significand =
      static_cast<int>(std::nearbyint(std::ldexp(size, kFloat16FractionBits - exponent)));
  return (std::signbit(value) ? kFloat16Sign : 0) |
         (((exponent - kFloat16LeastExponent) << kFloat16FractionBits) + significand);
}

}  // namespace packsim
