// int4 weights. A group of neighbouring channels of a filter shares a zero point and a whole
// multiplier, and a weight is (nibble - zero point) * multiplier. That is an int8, so the sums stay
// exact, and a filter still has one scale.
#pragma once

#include "models/tensor/units.h"

namespace packsim {

inline constexpr int kLowestInt4 = -8;  // of a nibble, and of a zero point
inline constexpr int kHighestInt4 = 7;
inline constexpr int kLargestGroupMultiplier = 16;
// A group's size is a power of two.
inline constexpr Index kSmallestGroup = 32;
inline constexpr Index kLargestGroup = 4096;

// In memory, a filter's weights for some channels are their nibbles, the even channel's in the low
// half of a byte. A byte for each group follows: its multiplier less 1, above its zero point.
constexpr Bytes nibble_bytes(Index channels) { return ceil_div(channels, 2); }
constexpr Bytes int4_bytes(Index channels, Index group) {
  return nibble_bytes(channels) + ceil_div(channels, group);
}

}  // namespace packsim
