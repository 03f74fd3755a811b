// A run on the whole core in RTL, beside one of the model.
#pragma once

#include "sim/compiler/graph/plan.h"
#include "sim/run/host.h"
#include "sim/run/options.h"

namespace packsim {

// The counters of each stage. Their cycles and causes are the core's. It does not count bytes or
// events, so those are the `model`'s. Without a host the run only keeps time.
std::vector<Counters> simulate_on_core(const Plan& plan, const RunOptions& options, Host* host,
                                       std::vector<Counters> model);

// Says in the result which tensors the core does not show.
void note_tensors_on_chip(const Plan& plan, bool checked, Result& result);

}  // namespace packsim
