// Compile, simulate, check: one Result.
#pragma once

#include <limits>

#include "sim/cosim/rtl_bench.h"
#include "sim/run/host.h"

namespace packsim {

struct RunOptions {
  enum class Mode { check, no_check, timing_only };
  static constexpr double kUsualEffort = 0x1p28;  // some minutes of the host's time
  static constexpr double kAnyEffort = std::numeric_limits<double>::infinity();

  Mode mode = Mode::check;
  std::optional<RtlBench> rtl;
  Witness* witness = nullptr;  // needs values
  SpanSink on_span;
  OutputSink on_output;  // gets what the hardware produced, layer by layer
  // Gets what is being worked on, and the share of the run that is done.
  std::function<void(const std::string&, double)> on_progress;
  std::uint64_t jitter = 0;           // see MachineOptions
  double most_effort = kUsualEffort;  // beyond it, a run without values is timed from a sample
};

// With the mapper's rehearsals on the SystemC machine. Both arguments must outlive the plan.
Plan compile(const Workload& workload, const Config& config);

// What a run with these options simulates.
Sample sample_for(const Plan& plan, const RunOptions& options);

// Throws an InputError, before it starts, if the values would not fit the host's memory.
Result run(const Plan& plan, const RunOptions& options = {});
// The same with another program in the place of the plan's own, perhaps that of a sample.
Result run(const Plan& plan, Program& program, const RunOptions& options,
           const Sample& sample = {});

}  // namespace packsim
