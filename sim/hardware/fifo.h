// A queue of small values in one ring. Unlike a std::deque it stops allocating once it has grown.
#pragma once

#include <algorithm>
#include <vector>

namespace packsim {

template <class T>
class Fifo {
 public:
  bool empty() const { return first_ == end_; }
  std::size_t size() const { return end_ - first_; }
  T& operator[](std::size_t i) { return ring_[(first_ + i) & mask_]; }
  const T& operator[](std::size_t i) const { return ring_[(first_ + i) & mask_]; }
  T& front() { return (*this)[0]; }
  const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size() - 1]; }

  void push(const T& value) {
    if (size() == mask_ + 1 || ring_.empty()) [[unlikely]]
      grow();
    ring_[end_++ & mask_] = value;
  }
  T pop() { return ring_[first_++ & mask_]; }

 private:
  void grow() {
    std::vector<T> larger(std::max<std::size_t>(2 * ring_.size(), 8));
    for (std::size_t i = 0; i < size(); ++i) larger[i] = (*this)[i];
    end_ = size();
    first_ = 0;
    mask_ = larger.size() - 1;
    ring_ = std::move(larger);
  }

  std::vector<T> ring_;  // a power of two
  std::size_t mask_ = 0;
  std::size_t first_ = 0;  // these two only ever count up
  std::size_t end_ = 0;
};

}  // namespace packsim
