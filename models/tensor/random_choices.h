// A seeded series of small choices, for random tests. Every host makes the same ones.
#pragma once

#include <initializer_list>
#include <iterator>

#include "models/tensor/random.h"

namespace packsim {

class RandomChoices {
 public:
  explicit RandomChoices(std::uint64_t seed) : stream_(RandomStream().branch(seed)) {}

  // Both ends included.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(stream_.word(drawn_++) % (high - low + 1));
  }
  bool chance(int percent) { return between(0, 99) < percent; }
  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }
  // In [0, 1).
  double fraction() { return stream_.fraction(drawn_++); }

 private:
  RandomStream stream_;
  std::uint64_t drawn_ = 0;
};

}  // namespace packsim
