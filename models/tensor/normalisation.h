// Integer LayerNorm of one element, from the exact sum and sum of squares of its row.
#pragma once

#include "models/tensor/fixed_point.h"

namespace packsim {

// Rows up to this length keep every intermediate within its integer.
constexpr Index longest_normalised_row(Type input) {
  return Index{1} << (input == Type::int32 ? 15 : 22);
}

class Normalisation {
 public:
  struct Scales {
    double input = 1;
    double weight = 1;
    double bias = 1;
    double output = 1;
  };
  // What the elements of one row share.
  struct Row {
    std::int64_t sum = 0;
    Multiplier inverse_deviation;
  };
  // From what operator() returns to output LSBs.
  static constexpr Multiplier kToOutput{.mantissa = 1, .shift = 8};

  Normalisation() = default;
  Normalisation(Type input, Index length, double epsilon, const Scales& scales);

  Row row(std::int64_t sum, Wide sum_of_squares) const;
  // In 1/256 of an output LSB. `weight` has its zero point removed.
  std::int64_t operator()(const Row& row, std::int32_t x, std::int32_t weight,
                          std::int32_t bias) const {
    return weight_to_output_(row.inverse_deviation(length_ * x - row.sum) * weight) +
           bias_to_output_(bias);
  }
  // Its parts, for a kernel that takes them a row at a time.
  Index length() const { return length_; }
  Wide epsilon() const { return epsilon_; }
  int epsilon_bits() const { return epsilon_bits_; }
  // A row's inverse deviation is 2 to this power over its root.
  int inverse_bits() const;
  Multiplier weight_to_output() const { return weight_to_output_; }
  Multiplier bias_to_output() const { return bias_to_output_; }

 private:
  Index length_ = 1;
  int epsilon_bits_ = 0;  // after the point
  Wide epsilon_ = 0;      // in squared input LSBs
  Multiplier weight_to_output_;
  Multiplier bias_to_output_;
};

}  // namespace packsim
