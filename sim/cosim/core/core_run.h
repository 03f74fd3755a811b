// Runs a program on the whole core in RTL. The host only sets its registers, starts it and waits.
#pragma once

#include <span>

#include "sim/cosim/rtl_bench.h"
#include "sim/datapath/dram_contents.h"
#include "sim/hardware/counters.h"
#include "sim/hardware/dram_access.h"

namespace packsim {

struct CoreJob {
  const Config& config;
  const Config& core;  // that the RTL is built for
  std::span<const Byte> program;
  Address program_address = 0;
  DramContents* tensors = nullptr;  // without them the run only keeps time
  std::size_t stages = 0;
  Cycles expected_cycles = 0;  // far beyond which the core is taken to hang
  DramSink on_dram_access;
  std::function<void(Cycles)> on_progress;
};

// What the core has counted.
struct CoreCounts {
  std::vector<Breakdown> stages;  // from its trace port; they add up to its counters
  Cycles engine_busy = 0;
  Cycles vector_busy = 0;
};

// Throws a CheckError if it fails, hangs or breaks an assertion. If the bench upsets, the core
// first meets a fault, which it must report and recover from.
CoreCounts run_core(const RtlBench& bench, const CoreJob& job);

}  // namespace packsim
