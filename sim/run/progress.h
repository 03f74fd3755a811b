// Passes a run's events on to another observer, and tells a listener how far the run has come.
#pragma once

#include "sim/hardware/machine.h"
#include "sim/run/options.h"

namespace packsim {

class Progress final : public Observer {
 public:
  Progress(const Workload& workload, Observer& next, ProgressSink listener);

  void stage_begins(std::size_t stage) override { next_.stage_begins(stage); }
  void stage_ended(std::size_t stage) override { next_.stage_ended(stage); }
  void probed(const Probe& probe, const Byte* accumulators) override {
    next_.probed(probe, accumulators);
  }
  void command_started(const Command& command) override;

 private:
  const Workload& workload_;
  Observer& next_;
  ProgressSink listener_;
  std::vector<double> work_before_;  // each stage, and the end
  std::vector<Bytes> stored_;        // by each stage so far
};

}  // namespace packsim
