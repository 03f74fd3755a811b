// Runs the seeds of the RTL regression side by side, and looks into a failure.
#pragma once

#include "sim/verify/coverage.h"
#include "sim/verify/trial.h"

namespace packsim {

struct RegressionOptions {
  std::filesystem::path rtl_folder;  // empty for the shipped RTL
  Range seeds;
  int jobs = 1;
  bool core = false;           // the whole of it, and not its units
  bool code_coverage = false;  // line and toggle, beside the plan's
  bool stop_at_failure = false;
  std::optional<Node> workload;  // in the place of each seed's own
  ProgressSink on_progress = [](const std::string&, double) {};
};

struct Verdict {
  std::size_t config = 0;
  Index seed = 0;
  bool stalled = false;
  Index commands = 0;
  double seconds = 0;
  std::string failure;          // empty if it passed
  bool internal_error = false;  // the failure is a fault in packsim itself
  std::string replay;           // the command that does so
  std::vector<SkippedTest> skipped;
};

class Regression {
 public:
  // Runs them all. The session must outlive it.
  Regression(Session& session, std::vector<Config> configs, RegressionOptions options);

  const std::vector<Config>& configs() const { return configs_; }
  // By config, and then by seed.
  std::vector<Verdict>& verdicts() { return verdicts_; }
  const std::vector<Verdict>& verdicts() const { return verdicts_; }
  const Coverage& coverage() const { return coverage_; }
  Index failed() const;

  Trial trial_of(const Verdict& verdict) const;
  // A small workload that fails as well.
  Trial shrunk(const Verdict& verdict) const;
  // Runs it again, and returns why it fails.
  std::string record_waves(const Verdict& verdict, const Trial& trial,
                           const std::filesystem::path& file) const;

 private:
  void run_config(std::size_t config);
  RtlBench bench_of(std::size_t config, RtlProbes probes) const;

  Session& session_;
  std::vector<Config> configs_;
  RegressionOptions options_;
  std::vector<RtlBench> benches_;  // of each config
  std::vector<Verdict> verdicts_;
  Coverage coverage_;
};

}  // namespace packsim
