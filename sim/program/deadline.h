// Lets a rehearsal end early, once its program is sure to lose. An engine takes its products one
// after another, so the program cannot end before the busiest has done those that it has left.
#pragma once

#include <vector>

#include "models/tensor/units.h"

namespace packsim {

struct Deadline {
  Cycles cycles = 0;
  std::vector<Cycles> work;  // that each engine's products take, if nothing holds them up
};

// What the machine throws then.
struct DeadlineMissed {
  Cycles at_least = 0;  // that the program takes; more than the deadline's
};

}  // namespace packsim
