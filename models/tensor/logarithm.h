// The integer logarithm, and the two operators that need it.
#pragma once

#include "models/tensor/exponential.h"

namespace packsim {

// log2(1 + i / 256), with so many bits after the point.
inline constexpr int kLogarithmEntryBits = 20;
const std::array<std::int64_t, 257>& logarithm_table();
// log2(value) in Q16, for value >= 1, interpolated in that table.
std::int64_t binary_logarithm(std::int64_t value);

// The logarithm of a share in a softmax, in octaves and Q16. `below` and `total` are as in the
// softmax itself.
inline std::int64_t log_share(const Exponential& exponential, std::int64_t below,
                              std::int64_t total) {
  return (std::int64_t{Exponential::kBits} << 16) - binary_logarithm(total) -
         exponential.to_octaves()(below);
}
// From that to output LSBs.
Multiplier log_share_to_output(double output_scale);

// A local response norm divides an element by (bias + alpha / size * energy)^beta, where the energy
// is the sum of its neighbours' squares.
class ResponseDamping {
 public:
  ResponseDamping() = default;
  ResponseDamping(double alpha_over_size, double beta, double bias, double input_scale,
                  double output_scale);

  // In Q30, and without bias^-beta, which `to_output` has.
  std::int64_t operator()(std::int64_t energy) const {
    constexpr std::int64_t kOne = 1 << 16;
    return Exponential::power(beta_(binary_logarithm(kOne + gain_(energy)) - 16 * kOne));
  }
  Multiplier gain() const { return gain_; }
  Multiplier beta() const { return beta_; }
  Multiplier to_output() const { return to_output_; }

 private:
  Multiplier gain_;
  Multiplier beta_;
  Multiplier to_output_;
};

}  // namespace packsim
