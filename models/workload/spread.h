// The expected statistics of a tensor's real values, carried through the graph from shapes alone.
// Scales are chosen from them, so that generated data neither dies out nor saturates.
#pragma once

#include "models/tensor/fixed_point.h"

namespace packsim {

struct Spread {
  double mean = 0;
  double variance = 0;
  // The part of the variance that lies between the positions of one map. The rest lies between
  // maps, dominates deep in a network, and is untouched by pooling.
  double spatial = 0;

  double energy() const { return mean * mean + variance; }
};

// Stored values drawn evenly from [low, high].
Spread spread_of_range(const Quantization& quantization, std::int32_t low, std::int32_t high);
Spread spread_of_sum(const Spread& a, const Spread& b);
// A sum of `terms` products.
Spread spread_of_products(const Spread& a, const Spread& b, double terms);
Spread spread_of_pool(const Spread& input, double window, bool average);
Spread activated(const Spread& input, Activation activation);

// A scale at which `type` and `zero_point` span four deviations either side of the mean.
double fitting_scale(const Spread& before_activation, Activation activation, Type type,
                     std::int32_t zero_point);
// To 8 significant bits, which hides the last-digit differences between hosts' libraries.
double tidy_scale(double scale);

}  // namespace packsim
