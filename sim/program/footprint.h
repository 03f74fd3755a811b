// The buffer bytes that an action touches. Dependencies, the vector unit's time and the buffer
// counters all follow from it.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

struct Access {
  Place place;
  Bytes span = 0;  // from the first byte touched to the last
  Bytes read = 0;  // through the port, repeats included
  Bytes written = 0;
};

class Footprint {
 public:
  void add(const Access& access) {
    if (access.span > 0) accesses_[size_++] = access;
  }
  const Access* begin() const { return accesses_.data(); }
  const Access* end() const { return accesses_.data() + size_; }

 private:
  std::array<Access, 5> accesses_;
  std::size_t size_ = 0;
};

Footprint footprint_of(const Config& config, const Action& action);

}  // namespace packsim
