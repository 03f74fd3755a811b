// A workload of hundreds of TMAC takes hours to simulate command by command, and nearly all of its
// rounds are alike. A sample is a few stretches of each large stage's rounds, to stand for the
// rest.
#pragma once

#include <map>

#include "sim/compiler/window/window_task.h"

namespace packsim {

struct StageSample {
  std::vector<Range> stretches;  // of rounds, in order
  Index outputs = 0;             // that they compute
  Index all_outputs = 0;
};
// By stage. One that is not here runs whole.
using Sample = std::map<std::size_t, StageSample>;

// Rounds that take about this effort to simulate. Nothing if that is much of the task, or if its
// rounds differ in their work, as a triangle's do.
std::optional<StageSample> sample_of(const WindowTask& task, double effort);

}  // namespace packsim
