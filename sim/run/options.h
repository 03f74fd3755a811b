// What a caller may ask of one run.
#pragma once

#include <limits>

#include "models/workload/workload.h"
#include "sim/cosim/rtl_bench.h"
#include "sim/hardware/dram_access.h"
#include "sim/hardware/timeline.h"

namespace packsim {

using OutputSink = std::function<void(const Layer&, const Tensor&)>;
// Gets a decoder's cache, and what it holds once the new tokens are in.
using CacheSink = std::function<void(const Operand&, std::shared_ptr<const Tensor>)>;
// Gets what is being worked on, and the share of the work that is done.
using ProgressSink = std::function<void(const std::string& what, double share)>;

struct RunOptions {
  enum class Mode { check, no_check, timing_only };
  static constexpr double kUsualEffort = 0x1p28;  // some minutes of the host's time
  static constexpr double kAnyEffort = std::numeric_limits<double>::infinity();

  Mode mode = Mode::check;
  std::optional<RtlBench> rtl;
  Witness* witness = nullptr;  // needs values
  SpanSink on_span;
  DramSink on_dram_access;
  OutputSink on_output;  // gets what the hardware produced, layer by layer
  CacheSink on_cache;
  ProgressSink on_progress;
  bool keep_outputs = false;          // in the Result
  bool keep_timeline = false;         // likewise, for its HTML report
  std::uint64_t jitter = 0;           // see MachineOptions
  double most_effort = kUsualEffort;  // beyond it, a run without values is timed from a sample
};

}  // namespace packsim
