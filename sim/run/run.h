// Compile, simulate, check: one Result.
#pragma once

#include "sim/cosim/rtl_bench.h"
#include "sim/run/host.h"

namespace packsim {

struct RunOptions {
  enum class Mode { check, no_check, timing_only };

  Mode mode = Mode::check;
  std::optional<RtlBench> rtl;
  Witness* witness = nullptr;  // needs values
  SpanSink on_span;
  OutputSink on_output;  // gets what the hardware produced, layer by layer
  // Gets what is being worked on, and the share of the run that is done.
  std::function<void(const std::string&, double)> on_progress;
  std::uint64_t jitter = 0;  // see MachineOptions
  // Without values, a workload that is more effort than this, some minutes of the host's time, is
  // timed from a sample.
  double most_effort = 0x1p28;
};

// With the mapper's rehearsals on the SystemC machine. Both arguments must outlive the plan.
Plan compile(const Workload& workload, const Config& config);

// From the counters of each stage. `model` is empty unless `stages` came from the RTL.
Result result_of(const Plan& plan, const std::vector<Counters>& stages,
                 const std::vector<Counters>& model = {});

// Throws an InputError, before it starts, if the values would not fit the host's memory.
Result run(const Plan& plan, const RunOptions& options = {});
// The same with another program in the place of the plan's own, perhaps that of a sample.
Result run(const Plan& plan, Program& program, const RunOptions& options,
           const Sample& sample = {});

}  // namespace packsim
