// Takes a sweep from its file to its results: the grid or the search, here or on Slurm.
#pragma once

#include "sim/api/session.h"

namespace packsim {

void explore(Session& session, const PointStore& store, const SweepOptions& options,
             SweepResults& results);
// One task of a job array.
void run_points(Session& session, const Sweep& sweep, const PointStore& store,
                const std::vector<Index>& points, int jobs);

}  // namespace packsim
