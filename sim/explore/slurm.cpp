#include "sim/explore/slurm.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "models/tensor/errors.h"
#include "sim/document/spelling.h"
#include "sim/explore/point_store.h"
#include "sim/system/files.h"
#include "sim/system/process.h"

namespace packsim {

namespace fs = std::filesystem;

namespace {

// sbatch fails alike if it refuses the job and if a task fails. Only a job that it took has a
// number: "Submitted batch job 7", or "7;cluster" with --parsable. With --quiet it says nothing.
bool was_submitted(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Submitted batch job") || parse_integer(line.substr(0, line.find(';'))))
      return true;
  }
  return output.empty();
}

// A task that goes well writes nothing.
std::string first_complaint(const fs::path& job, Index tasks) {
  for (Index task = 0; task < tasks; ++task) {
    std::string line;
    if (std::getline(std::ifstream(job / fmt::format("{}.log", task)), line))
      return fmt::format("task {} says: {:.500}", task, line);
  }
  return "";
}

}  // namespace

std::string run_job_array(const SlurmOptions& options, const fs::path& folder,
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
                  "\"${{SLURM_CPUS_ON_NODE:-1}}\" --task {}/\"$SLURM_ARRAY_TASK_ID\".points\n",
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
  if (!outcome->succeeded && !was_submitted(outcome->output))
    throw EnvironmentError(fmt::format("sbatch did not take the job:\n{:.2000}", outcome->output));
  return first_complaint(job, tasks);
}

std::vector<Index> read_task(const fs::path& file) {
  std::istringstream lines(read_text(file));
  std::vector<Index> points;
  for (Index point = 0; lines >> point;) points.push_back(point);
  return points;
}

}  // namespace packsim
