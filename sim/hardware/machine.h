// Runs a program on the SystemC accelerator and its DRAM. Simulations may follow one another in a
// process, but never run side by side in threads.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/datapath/dram_contents.h"
#include "sim/hardware/counters.h"
#include "sim/hardware/dram_access.h"
#include "sim/hardware/substitute.h"
#include "sim/hardware/timeline.h"
#include "sim/program/deadline.h"
#include "sim/program/program.h"

namespace packsim {

// The host's view of a run. Its calls take no simulated time.
class Observer {
 public:
  virtual ~Observer() = default;
  // Before any command of the stage is queued. Earlier stages may still be running.
  virtual void stage_begins(std::size_t /*stage*/) {}
  virtual void stage_ended(std::size_t /*stage*/) {}
  virtual void command_started(const Command& /*command*/) {}
  virtual void probed(const Probe& /*probe*/, const Byte* /*accumulators*/) {}
};

struct MachineOptions {
  DramContents* contents = nullptr;  // without them the run is timing-only
  Observer* observer = nullptr;
  std::function<std::unique_ptr<Substitute>(int engine, Buffers* buffers)> make_substitute;
  Witness* witness = nullptr;
  Timeline* timeline = nullptr;
  // If not 0, seeds random delays before commands. A program whose tokens are complete gives the
  // same values under any of them.
  std::uint64_t jitter = 0;
  DramSink on_dram_access;
  const Deadline* deadline = nullptr;
};

// The counters of each stage. Rethrows whatever the program, the observer or an engine throws.
std::vector<Counters> simulate(const Config& config, Program& program,
                               const MachineOptions& options = {});

}  // namespace packsim
