#include "sim/explore/slurm.h"

#include <fmt/format.h>

#include <sstream>

#include "models/tensor/errors.h"
#include "sim/explore/point_store.h"
#include "sim/system/files.h"
#include "sim/system/process.h"

namespace packsim {

namespace fs = std::filesystem;

void run_job_array(const SlurmOptions& options, const fs::path& folder,
                   const std::vector<Index>& points, const OptionNames& names) {
  // Each array has its own folder, as tasks of an earlier one may still be running.
  fs::path job;
  for (int number = 1; job.empty() || fs::exists(job); ++number)
    job = fs::absolute(folder) / "slurm" / std::to_string(number);
  const Index tasks = std::min(std::ssize(points), options.most_tasks);
  for (Index task = 0; task < tasks; ++task) {
    std::string lines;
    for (Index i = task; i < std::ssize(points); i += tasks)
      lines += std::to_string(points[i]) + "\n";
    write_whole_file(job / fmt::format("{}.points", task), lines, kPointsAreKept);
  }
  write_whole_file(
      job / "job.sh",
      fmt::format("#!/bin/sh\ncd {} || exit 3\nexec {} sweep {} -o {} -j "
                  "\"${{SLURM_CPUS_PER_TASK:-1}}\" --task {}/\"$SLURM_ARRAY_TASK_ID\".points\n",
                  shell_word(fs::current_path()), shell_word(options.program),
                  shell_word(fs::absolute(options.sweep_file)), shell_word(fs::absolute(folder)),
                  shell_word(job)),
      kPointsAreKept);

  // Slurm expands % in all of a log's path.
  std::string logs;
  for (const char c : job.string()) logs.append(c == '%' ? 2 : 1, c);
  std::vector<std::string> words{"sbatch", "--wait", "--job-name=packsim",
                                 "--output=" + logs + "/%a.log",
                                 fmt::format("--array=0-{}", tasks - 1)};
  words.insert(words.end(), options.sbatch.begin(), options.sbatch.end());
  words.emplace_back("job.sh");
  const std::optional<Outcome> outcome = run_process(words, job);
  if (!outcome)
    throw EnvironmentError(
        names.slurm +
        " needs sbatch, which is not on the PATH; run it on a login node, or install the "
        "package 'slurm-client'");
  if (!outcome->succeeded && outcome->output.find("Submitted batch job") == std::string::npos)
    throw EnvironmentError(fmt::format("sbatch did not take the job:\n{:.2000}", outcome->output));
}

std::vector<Index> read_task(const fs::path& file) {
  std::istringstream lines(read_text(file));
  std::vector<Index> points;
  for (Index point = 0; lines >> point;) points.push_back(point);
  return points;
}

}  // namespace packsim
