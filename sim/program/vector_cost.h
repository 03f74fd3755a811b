// What the vector unit spends on a command. The model, the energy, the mapper and the RTL's bench
// all ask here. Waiting is not here: it comes from the hardware's queues.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

struct VectorCost {
  Cycles cycles = 0;
  Index elements = 0;      // each takes an addition or a comparison
  Index multiplies = 0;    // and these are scaled too; a division or a root counts as two
  Cycles conflict = 0;     // of `cycles`: the beats beyond those that ideal memory would take
  Bytes record_bytes = 0;  // in the program
  Bytes first_record_bytes = 0;
};

// For an action of the vector unit.
VectorCost vector_cost(const Config& config, const Action& action);
// Of one that the requantiser runs, without its record, for the mapper's inner loop.
VectorCost requantiser_cost(const Config& config, const Requantise& action);
// Of a PoolWindows that reads so many runs of channels, if one record can do it all.
Cycles least_pool_time(const Config& config, Index runs, Index channels);

// The cycles from the last beat of a Requantise without GELU or a table to its end.
Cycles requantise_latency(const Config& config);
// The same for a sweep of the lanes.
Cycles sweep_latency();

}  // namespace packsim
