// Sequences of different lengths stored end to end, found through a table of offsets.
#pragma once

#include <algorithm>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

class Ragged {
 public:
  Ragged() = default;
  explicit Ragged(const std::vector<Index>& lengths) {
    for (const Index length : lengths) {
      offsets_.push_back(offsets_.back() + length);
      longest_ = std::max(longest_, length);
      pairs_ += length * length;
    }
  }

  Index sequences() const { return static_cast<Index>(offsets_.size()) - 1; }
  Index offset(Index sequence) const { return offsets_[sequence]; }
  Index length(Index sequence) const { return offsets_[sequence + 1] - offsets_[sequence]; }
  Index tokens() const { return offsets_.back(); }
  Index longest() const { return longest_; }
  // Ordered pairs of tokens of one sequence: the sum of the squared lengths.
  Index pairs() const { return pairs_; }

 private:
  std::vector<Index> offsets_{0};
  Index longest_ = 0;
  Index pairs_ = 0;
};

}  // namespace packsim
