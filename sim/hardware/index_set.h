// A set of small numbers, which is quick to walk in order however few it holds.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace packsim {

class IndexSet {
 public:
  explicit IndexSet(std::size_t end) : words_(end / 64 + 1) {}

  void insert(std::size_t i) { words_[i / 64] |= bit_of(i); }
  void erase(std::size_t i) { words_[i / 64] &= ~bit_of(i); }

  // In rising order. `visit` may change the set, and then meets a number that it has added only if
  // that is above its own.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t left = words_[word]; left != 0;) {
        const int bit = std::countr_zero(left);
        visit(word * 64 + bit);
        left = words_[word] & (~std::uint64_t{1} << bit);
      }
    }
  }

 private:
  static std::uint64_t bit_of(std::size_t i) { return std::uint64_t{1} << (i % 64); }

  std::vector<std::uint64_t> words_;
};

}  // namespace packsim
