// Objects that are used millions of times and never move.
#pragma once

#include <deque>
#include <vector>

namespace packsim {

template <class T>
class Recycler {
 public:
  // A new object, or one that was given back, as it was left.
  T& take() {
    if (idle_.empty()) return all_.emplace_back();
    T& object = *idle_.back();
    idle_.pop_back();
    return object;
  }
  void give_back(T& object) { idle_.push_back(&object); }

 private:
  std::deque<T> all_;
  std::vector<T*> idle_;
};

}  // namespace packsim
