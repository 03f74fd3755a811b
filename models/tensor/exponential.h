// The integer exponential of softmax and attention. Its argument is how far a score lies below the
// maximum of its whole row, so no value depends on how a row is cut into blocks.
#pragma once

#include "models/tensor/fixed_point.h"

namespace packsim {

class Exponential {
 public:
  static constexpr int kBits = 30;

  Exponential() = default;
  // `scale` is the real value of one LSB of a score.
  explicit Exponential(double scale);

  // exp(-scale * below) in Q30, for below >= 0.
  std::int64_t operator()(std::int64_t below) const { return power(octaves(below)); }
  // round(255 * exp(-scale * below)): the weight that attention gives a token.
  std::int32_t weight(std::int64_t below) const { return weight_at(octaves(below)); }

  // The two halves of those, which meet at a number of octaves in Q16.
  Multiplier to_octaves() const { return to_octaves_; }
  static std::int64_t power(std::int64_t octaves);
  static std::int32_t weight_at(std::int64_t octaves) {
    return static_cast<std::int32_t>(shift_rounded(255 * power(octaves), kBits));
  }

 private:
  std::int64_t octaves(std::int64_t below) const {
    return to_octaves_(std::max<std::int64_t>(below, 0));
  }

  Multiplier to_octaves_;
};

}  // namespace packsim
