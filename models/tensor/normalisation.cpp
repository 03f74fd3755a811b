#include "models/tensor/normalisation.h"

#include <cmath>

#include "models/tensor/square_root.h"

namespace packsim {
namespace {

constexpr int kNormalBits = 20;  // of an element once normalised

}  // namespace

// The squares of a wide row leave fewer bits for after the point. Its LSB is finer, so it needs
// fewer there, but more before it.
Normalisation::Normalisation(Type input, Index length, double epsilon, const Scales& scales)
    : length_(length),
      epsilon_bits_(is_wide(input) ? 8 : 24),
      epsilon_(static_cast<Wide>(
          std::round(std::min(std::ldexp(epsilon / scales.input / scales.input, epsilon_bits_),
                              input == Type::int32 ? 0x1p79 : 0x1p62)))),
      weight_to_output_(Multiplier::of(std::ldexp(scales.weight / scales.output, 8 - kNormalBits))),
      bias_to_output_(Multiplier::of(std::ldexp(scales.bias / scales.output, 8))) {}

int Normalisation::inverse_bits() const { return (epsilon_bits_ + 16) / 2 + kNormalBits; }

Normalisation::Row Normalisation::row(std::int64_t sum, Wide sum_of_squares) const {
  // length^2 * (variance + epsilon), with 16 more bits after the point.
  const Wide deviations = Wide{length_} * sum_of_squares - Wide{sum} * sum;
  const Wide total = ((deviations << epsilon_bits_) + epsilon_ * length_ * length_) << 16;
  const Wide root = std::max<Wide>(square_root(total), 1);
  return {
      .sum = sum,
      .inverse_deviation = Multiplier::normalised((Wide{1} << 100) / root, 100 - inverse_bits())};
}

}  // namespace packsim
