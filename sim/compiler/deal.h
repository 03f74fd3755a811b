// Shares out tasks of uneven size among the engines, and keeps all their queues fed.
#pragma once

#include <functional>
#include <vector>

#include "models/tensor/units.h"
#include "sim/compiler/lowering.h"

namespace packsim {

struct Weight {
  double work = 0;
  Index member = 0;  // of the batch
};

// Each engine's tasks, in order. Balanced, the heaviest task goes first, to the engine with the
// least work so far. Otherwise the members of the batch go round the engines as they come.
std::vector<std::vector<std::size_t>> deal(const std::vector<Weight>& tasks, Index engines,
                                           bool balance);

// A lowering for one engine, which adds the work that it has emitted to `done`.
using EngineLowering = std::function<Lowering(int engine, double& done)>;
// Always resumes the engine that is furthest behind.
Lowering interleave(Index engines, EngineLowering lower);

}  // namespace packsim
