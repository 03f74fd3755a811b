// The integer exponential of softmax and attention. Its argument is how far a score lies below the
// maximum of its whole row, so no value depends on how a row is cut into blocks.
#pragma once

#include "models/tensor/fixed_point.h"

namespace packsim {

class Exponential {
 public:
  static constexpr int kBits = 30;

  Exponential() = default;
  // `scale` is the real value of one step of a score.
  explicit Exponential(double scale);

  // exp(-scale * below) in Q30, for below >= 0.
  std::int64_t operator()(std::int64_t below) const;
  // round(255 * exp(-scale * below)): the weight that attention gives a token.
  std::int32_t weight(std::int64_t below) const {
    return static_cast<std::int32_t>(shift_rounded(255 * (*this)(below), kBits));
  }

 private:
  Multiplier to_octaves_;  // in Q16
};

}  // namespace packsim
