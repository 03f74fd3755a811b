// Objects that are used millions of times and never move.
#pragma once

#include <deque>
#include <memory>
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
  // A new object, made of these.
  template <class... Parts>
  T& make(Parts&&... parts) {
    T* const object = &take();
    std::destroy_at(object);
    return *new (object) T{std::forward<Parts>(parts)...};
  }
  void give_back(T& object) { idle_.push_back(&object); }

 private:
  std::deque<T> all_;
  std::vector<T*> idle_;
};

}  // namespace packsim
