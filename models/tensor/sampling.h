// Where the outputs of a resize lie along one axis of its input: a counter in fixed point.
#pragma once

#include <algorithm>

#include "models/tensor/units.h"

namespace packsim {

struct Sampling {
  static constexpr int kBits = 40;        // after a coordinate's point
  static constexpr int kWeightBits = 15;  // of the share that the second neighbour has
  // Up to this size the counter's error stays below any true distance from a tie.
  static constexpr Index kLongestAxis = Index{1} << 18;

  struct Neighbours {
    Index first = 0;
    Index second = 0;
    std::int64_t weight = 0;
  };

  Index input = 1;
  // Output o lies at start + o * step. The nearest is that rounded down.
  std::int64_t start = 0;
  std::int64_t step = 0;
  bool linear = false;

  Neighbours at(Index o) const {
    const std::int64_t place = std::clamp<std::int64_t>(start + o * step, 0, (input - 1) << kBits);
    const Index first = place >> kBits;
    if (!linear) return {first, first, 0};
    const std::int64_t rest = place - (first << kBits);
    return {first, std::min(first + 1, input - 1),
            (rest + (1 << (kBits - kWeightBits - 1))) >> (kBits - kWeightBits)};
  }
  // From `a` at the first neighbour to `b` at the second, with kWeightBits more bits.
  static std::int64_t blend(std::int64_t a, std::int64_t b, std::int64_t weight) {
    return (a << kWeightBits) + (b - a) * weight;
  }
};

}  // namespace packsim
