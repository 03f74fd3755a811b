// Takes a sweep from its file to its results: the grid or the search, here or on Slurm.
#pragma once

#include "sim/explore/slurm.h"
#include "sim/explore/sweep_results.h"

namespace packsim {

struct ExplorationOptions {
  int jobs = 1;
  std::optional<SlurmOptions> slurm;
  bool check_front = false;
  std::function<void(const std::string&, double)> on_progress = [](const std::string&, double) {};
};

// Fills `results`, and returns how many simulations this process ran for it.
Index explore(const PointStore& store, const ExplorationOptions& options, SweepResults& results);
// One task of a job array.
void run_points(const Sweep& sweep, const PointStore& store, int jobs,
                const std::vector<Index>& points);

}  // namespace packsim
