// Shares out tasks of uneven size among the engines, and keeps all their queues fed.
#pragma once

#include <functional>
#include <vector>

#include "models/tensor/units.h"
#include "sim/compiler/emit/lowering.h"

namespace packsim {

struct TaskSize {
  double work = 0;
  Index member = 0;  // of the batch
};

// For each engine, the indices of its tasks in the order that it runs them.
using TasksByEngine = std::vector<std::vector<std::size_t>>;

// Balanced, the heaviest task goes first, to the engine with the
// least work so far. Otherwise the members of the batch go round the engines as they come.
TasksByEngine share_out(const std::vector<TaskSize>& tasks, Index engines, bool balance);

// A lowering for one engine, which adds the work that it has emitted to `done`.
using EngineLowering = std::function<Lowering(int engine, double& done)>;
// Always resumes the engine that is furthest behind.
Lowering interleave(Index engines, EngineLowering lower);

}  // namespace packsim
