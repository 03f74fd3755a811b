// Consecutive indices, and the ways to cut them up.
#pragma once

#include <algorithm>

#include "models/tensor/units.h"

namespace packsim {

struct Range {
  Index first = 0;
  Index count = 0;

  // Empty if `end` is not after `first`.
  static constexpr Range between(Index first, Index end) {
    return {first, std::max<Index>(end - first, 0)};
  }
  constexpr Index end() const { return first + count; }
  constexpr bool holds(Index i) const { return i >= first && i < end(); }
  constexpr Range within(const Range& other) const {
    return between(std::max(first, other.first), std::min(end(), other.end()));
  }
  bool operator==(const Range&) const = default;
};

// Block number `index` of [0, extent), whose blocks have `size` indices but for the last.
constexpr Range block_of(Index index, Index size, Index extent) {
  return {index * size, std::min(size, extent - index * size)};
}

// Part number `index` of [0, extent), whose `parts` parts differ by at most one index.
constexpr Range even_part(Index index, Index parts, Index extent) {
  const Index longer = extent % parts;
  return {index * (extent / parts) + std::min(index, longer),
          extent / parts + (index < longer ? 1 : 0)};
}

// The smallest block that cuts `extent` into no more blocks than `most` would.
constexpr Index even_block(Index extent, Index most) {
  return ceil_div(extent, ceil_div(extent, most));
}

}  // namespace packsim
