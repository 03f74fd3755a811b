// The expected statistics of a tensor's real values, carried through the graph from shapes alone.
// Scales are chosen from them, so that generated data neither dies out nor saturates.
#pragma once

#include "models/tensor/fixed_point.h"

namespace packsim {

struct Statistics {
  double mean = 0;
  double variance = 0;
  // The part of the variance that lies between the positions of one map. The rest lies between
  // maps, dominates deep in a network, and is untouched by pooling.
  double spatial = 0;

  double energy() const { return mean * mean + variance; }
};

// Stored values drawn evenly from [low, high].
Statistics expected_in_range(const Quantization& quantization, std::int32_t low, std::int32_t high);
Statistics expected_sum(const Statistics& a, const Statistics& b);
// A sum of `terms` products.
Statistics expected_products(const Statistics& a, const Statistics& b, double terms);
// Over a window of so many positions of one map.
Statistics expected_maximum(const Statistics& input, double window);
Statistics expected_mean(const Statistics& input, double window);
Statistics after_activation(const Statistics& input, Activation activation);

// Of any function of a normal input. The ends are those over four deviations either side.
struct FunctionStatistics {
  Statistics expected;
  double lowest = 0;
  double highest = 0;
};
FunctionStatistics after_function(const Statistics& input, const RealFunction& function);

// A scale at which `type` and `zero_point` reach so far above and below 0.
double spanning_scale(double above, double below, Type type, std::int32_t zero_point);

// A scale at which `type` and `zero_point` span four deviations either side of the mean.
double fitting_scale(const Statistics& before_activation, Activation activation, Type type,
                     std::int32_t zero_point);
// To 8 significant bits, which hides the last-digit differences between hosts' libraries.
double tidy_scale(double scale);

}  // namespace packsim
