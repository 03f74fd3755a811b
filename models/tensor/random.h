// A counter-based random stream (SplitMix64): word i follows from the key and i alone, so any part
// can be drawn without the rest, and every host draws the same.
#pragma once

#include <string_view>

#include "models/tensor/units.h"

namespace packsim {

class RandomStream {
 public:
  explicit constexpr RandomStream(std::uint64_t key = 0) : key_(key) {}

  constexpr std::uint64_t word(std::uint64_t i) const {
    std::uint64_t z = key_ + (i + 1) * 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31);
  }
  // In [0, 1).
  constexpr double fraction(std::uint64_t i) const {
    return static_cast<double>(word(i) >> 11) * 0x1p-53;
  }

  // Streams that are independent of each other.
  constexpr RandomStream branch(std::uint64_t i) const { return RandomStream(word(i)); }
  constexpr RandomStream branch(std::string_view name) const {
    RandomStream stream = branch(name.size());
    for (const char letter : name) stream = stream.branch(static_cast<Byte>(letter));
    return stream;
  }

 private:
  std::uint64_t key_;
};

}  // namespace packsim
