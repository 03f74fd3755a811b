// Points of a sweep as a Slurm job array. The nodes must see the sweep's files, its folder and the
// program at the same paths.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/tensor/units.h"
#include "sim/document/option_names.h"

namespace packsim {

struct SlurmOptions {
  std::filesystem::path program;  // the packsim command, which each task runs
  std::filesystem::path sweep_file;
  std::vector<std::string> sbatch;  // passed on, after packsim's own
  Index most_tasks = 16;
};

// Returns when all its tasks have ended, however they did: with the first complaint in their logs,
// if there is one.
std::string run_job_array(const SlurmOptions& options, const std::filesystem::path& folder,
                          const std::vector<Index>& points, const OptionNames& names);
// The points in the file that a task is given.
std::vector<Index> read_task(const std::filesystem::path& file);

}  // namespace packsim
