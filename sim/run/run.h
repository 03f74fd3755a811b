// Simulates a plan and checks it: one Result. Callers outside the tests come through sim/api.
#pragma once

#include "sim/run/host.h"

namespace packsim {

// The mapper's Rehearsal, on the SystemC machine.
Cycles rehearse(const Config& config, Program& program, const Deadline* deadline);

// What a run with these options simulates.
Sample sample_for(const Plan& plan, const RunOptions& options);

Result run(const Plan& plan, const RunOptions& options = {});
// The same with another program in the place of the plan's own, perhaps that of a sample.
Result run(const Plan& plan, Program& program, const RunOptions& options,
           const Sample& sample = {});

}  // namespace packsim
