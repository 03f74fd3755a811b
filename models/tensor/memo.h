// Remembers the answers of a pure function that is asked the same few questions many times.
#pragma once

#include <array>
#include <bit>
#include <unordered_map>

#include "models/tensor/units.h"

namespace packsim {

// A Question is whole 64-bit integers, and is compared as those.
template <class Question, class Answer>
class Memo {
 public:
  // It forgets all when it has this many.
  explicit Memo(std::size_t most) : most_(most) {}

  // The answer stays valid until the next call.
  template <class Find>
  const Answer& answer(const Question& question, Find find) {
    const auto words = std::bit_cast<Words>(question);
    if (const auto found = known_.find(words); found != known_.end()) return found->second;
    if (known_.size() == most_) known_.clear();
    return known_.emplace(words, find()).first->second;
  }

 private:
  static_assert(std::has_unique_object_representations_v<Question>);
  using Words = std::array<std::uint64_t, sizeof(Question) / 8>;

  struct Hash {
    std::size_t operator()(const Words& words) const {
      std::uint64_t hash = 0;
#pragma GCC unroll 32
      for (const std::uint64_t word : words) hash = std::rotl(hash, 11) + word;
      return hash;
    }
  };

  std::size_t most_;
  std::unordered_map<Words, Answer, Hash> known_;
};

}  // namespace packsim
