#include "models/tensor/normalisation.h"

#include <cmath>

#include "models/tensor/square_root.h"

namespace packsim {
namespace {

constexpr int kEpsilonBits = 24;
constexpr int kNormalBits = 20;  // of an element once normalised

}  // namespace

Normalisation::Normalisation(Index length, double epsilon, const Scales& scales)
    : length_(length),
      epsilon_(std::llround(
          std::min(std::ldexp(epsilon / scales.input / scales.input, kEpsilonBits), 0x1p62))),
      weight_to_output_(Multiplier::of(std::ldexp(scales.weight / scales.output, 8 - kNormalBits))),
      bias_to_output_(Multiplier::of(std::ldexp(scales.bias / scales.output, 8))) {}

Normalisation::Row Normalisation::row(std::int64_t sum, std::int64_t sum_of_squares) const {
  // length^2 * (variance + epsilon), with 16 more bits so that its root has 20 after the point.
  const Wide deviations = Wide{length_} * sum_of_squares - Wide{sum} * sum;
  const Wide total = ((deviations << kEpsilonBits) + Wide{epsilon_} * length_ * length_) << 16;
  const Wide root = std::max<Wide>(square_root(total), 1);
  constexpr int kRootBits = (kEpsilonBits + 16) / 2;
  return {.sum = sum,
          .inverse_deviation =
              Multiplier::normalised((Wide{1} << 100) / root, 100 - kRootBits - kNormalBits)};
}

}  // namespace packsim
