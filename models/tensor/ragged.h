// Sequences of different lengths stored end to end, found through a table of offsets. Each has a
// slot of rows, which is as long as the sequence unless the batch has been padded.
#pragma once

#include <vector>

#include "models/tensor/range.h"

namespace packsim {

class Ragged {
 public:
  Ragged() = default;
  explicit Ragged(const std::vector<Index>& lengths);

  // The same sequences, each in a slot as long as the longest, or of a multiple of `grain` rows.
  Ragged padded_to_longest() const;
  Ragged padded_to_multiples(Index grain) const;
  // The same sequences in the slots of another batch, which must have room for them.
  Ragged in_slots_of(const Ragged& room) const;
  std::vector<Index> lengths() const;

  Index sequences() const { return std::ssize(tokens_before_) - 1; }
  Index length(Index sequence) const {
    return tokens_before_[sequence + 1] - tokens_before_[sequence];
  }
  Index longest() const { return longest_; }
  Index tokens() const { return tokens_before_.back(); }
  Index tokens_before(Index sequence) const { return tokens_before_[sequence]; }
  // Ordered pairs of tokens of one sequence: the sum of the squared lengths.
  Index pairs() const { return pairs_; }

  Index rows() const { return offsets_.back(); }
  Range slot(Index sequence) const {
    return Range::between(offsets_[sequence], offsets_[sequence + 1]);
  }
  // Whose slot holds this row.
  Index sequence_at(Index row) const;
  // How many of these rows hold a token.
  Index tokens_in(Range rows) const;

  auto operator<=>(const Ragged&) const = default;

 private:
  std::vector<Index> tokens_before_{0};
  std::vector<Index> offsets_{0};
  Index longest_ = 0;
  Index pairs_ = 0;
};

}  // namespace packsim
