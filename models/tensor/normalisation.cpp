#include "models/tensor/normalisation.h"

#include <cmath>

namespace packsim {
namespace {

constexpr int kEpsilonBits = 24;
constexpr int kNormalBits = 20;  // of an element once normalised

// Rounded down; value < 2^124.
std::int64_t square_root(Wide value) {
  // Newton's steps descend to it from any start above.
  Wide root = static_cast<Wide>(std::sqrt(static_cast<double>(value)) * (1 + 0x1p-40)) + 1;
  while (root * root > value) root = (root + value / root) / 2;
  return static_cast<std::int64_t>(root);
}

}  // namespace

Normalisation::Normalisation(Index length, double epsilon, const Scales& scales)
    : length_(length),
      epsilon_(std::llround(
          std::min(std::ldexp(epsilon / scales.input / scales.input, kEpsilonBits), 0x1p62))),
      weight_to_output_(Multiplier::of(std::ldexp(scales.weight / scales.output, 8 - kNormalBits))),
      bias_to_output_(Multiplier::of(std::ldexp(scales.bias / scales.output, 8))) {}

Normalisation::Row Normalisation::row(std::int64_t sum, std::int64_t sum_of_squares) const {
  // length^2 * (variance + epsilon), with 16 more bits so that its root has 20 after the point.
  const Wide spread = Wide{length_} * sum_of_squares - Wide{sum} * sum;
  const Wide total = ((spread << kEpsilonBits) + Wide{epsilon_} * length_ * length_) << 16;
  const std::int64_t root = std::max<std::int64_t>(square_root(total), 1);
  constexpr int kRootBits = (kEpsilonBits + 16) / 2;
  return {.sum = sum,
          .inverse_deviation =
              Multiplier::normalised((Wide{1} << 100) / root, 100 - kRootBits - kNormalBits)};
}

}  // namespace packsim
