// The beats that come back on an AXI bus, one a cycle. The model and the core's bridge share it, as
// they share the DRAM behind it.
#pragma once

#include <algorithm>

#include "models/tensor/range.h"

namespace packsim {

// Bursts return in the order in which the controller has scheduled them. Their beats flow as the
// data comes, so the last one leaves no earlier than DRAM is done.
class ReadChannel {
 public:
  // The cycles of a burst's beats. It is asked in the cycle in which `done` becomes known.
  Range book(Cycles now, Cycles done, Cycles beats) {
    const Range cycles{std::max({free_, done - beats, now + 1}), beats};
    free_ = cycles.end();
    return cycles;
  }

 private:
  Cycles free_ = 0;
};

}  // namespace packsim
