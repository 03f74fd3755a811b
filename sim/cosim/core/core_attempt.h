// One start of pack_core, on a SystemC DRAM of its own.
#pragma once

#include "sim/cosim/core/axi_bridge.h"
#include "sim/cosim/core/core_pins.h"
#include "sim/cosim/core/core_run.h"
#include "sim/hardware/dram.h"
#include "sim/hardware/kernel.h"

namespace packsim {

class CoreAttempt {
 public:
  // Sets the core's registers, and starts it. DRAM's time begins with the program's.
  CoreAttempt(CorePins& pins, const CoreJob& job, const CoreMemory& memory);
  CoreAttempt(const CoreAttempt&) = delete;
  CoreAttempt& operator=(const CoreAttempt&) = delete;
  ~CoreAttempt() { pins_.drive = pins_.sample = nullptr; }

  // Until its interrupt, or for so many cycles; says whether that has come. Throws a CheckError if
  // the core hangs, or ends with a burst open.
  bool run(Cycles most = INT64_MAX);

  const AxiBridge& bridge() const { return bridge_; }
  // What the trace port has shown.
  const std::vector<Breakdown>& stages() const { return stages_; }

 private:
  void watch_trace();

  CorePins& pins_;
  const CoreJob& job_;
  Kernel kernel_;
  Agenda agenda_{"agenda", Agenda::Pace::in_step};
  AxiBridge bridge_;
  Dram dram_;
  Port trace_valid_, trace_cause_, trace_stage_;
  std::vector<Breakdown> stages_;
  Cycles cycles_ = 0;
};

}  // namespace packsim
