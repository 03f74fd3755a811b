#include "models/tensor/ragged.h"

namespace packsim {

Ragged::Ragged(const std::vector<Index>& lengths) {
  for (const Index length : lengths) {
    tokens_before_.push_back(tokens_before_.back() + length);
    longest_ = std::max(longest_, length);
    pairs_ += length * length;
  }
  offsets_ = tokens_before_;
}

Ragged Ragged::padded_to_longest() const {
  Ragged padded = *this;
  for (Index s = 0; s <= sequences(); ++s) padded.offsets_[s] = s * longest_;
  return padded;
}

Ragged Ragged::padded_to_multiples(Index grain) const {
  Ragged padded = *this;
  for (Index s = 0; s < sequences(); ++s) {
    padded.offsets_[s + 1] = padded.offsets_[s] + round_up(length(s), grain);
  }
  return padded;
}

Ragged Ragged::in_slots_of(const Ragged& room) const {
  Ragged moved = *this;
  moved.offsets_ = room.offsets_;
  return moved;
}

std::vector<Index> Ragged::lengths() const {
  std::vector<Index> all(sequences());
  for (Index s = 0; s < sequences(); ++s) all[s] = length(s);
  return all;
}

Index Ragged::sequence_at(Index row) const {
  return std::upper_bound(offsets_.begin(), offsets_.end(), row) - offsets_.begin() - 1;
}

Index Ragged::tokens_in(Range rows) const {
  const auto before = [this](Index row) {
    const Index s = sequence_at(row);
    return tokens_before_[s] + (s < sequences() ? std::min(row - offsets_[s], length(s)) : 0);
  };
  return before(rows.end()) - before(rows.first);
}

}  // namespace packsim
