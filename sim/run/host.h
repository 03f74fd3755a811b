// The host's side of a run with values. It puts constants into DRAM just before they are needed,
// takes out what each stage produced, holds that against the golden model, and frees the rest.
//
// The golden model is given the hardware's own inputs of a step. If every step agrees, the whole
// network does; if one does not, the fault is in that step.
#pragma once

#include <map>
#include <set>

#include "sim/compiler/graph/plan.h"
#include "sim/hardware/machine.h"
#include "sim/run/checker.h"
#include "sim/run/options.h"

namespace packsim {

// Gets the results of the steps that it wants, as each ends.
struct StepWatcher {
  std::function<bool(const Step&)> wants;
  std::function<void(const Step&, const std::shared_ptr<const Tensor>&)> take;
};

// Lays a tensor's bytes out as they lie in DRAM.
void store_tensor(const Placement& placement, const Byte* logical, Byte* stored);

class Host : public Observer {
 public:
  Host(const Plan& plan, bool check, OutputSink on_output, StepWatcher watcher = {});

  // The most host memory that such a run holds at once, roughly.
  static Bytes memory_needed(const Plan& plan, bool check);

  DramContents& contents() { return contents_; }
  const std::optional<Mismatch>& mismatch() { return checker_.mismatch(); }

  // In the place of the calls below, for hardware that runs the whole program unwatched. The golden
  // model then stands in for the results that never reach DRAM.
  void load_all();
  void take_all();

  void stage_begins(std::size_t stage) override;
  void stage_ended(std::size_t stage) override;
  void command_started(const Command& command) override;
  void probed(const Probe& probe, const Byte* accumulators) override;

 private:
  void put_constants(std::size_t step);
  void prepare(std::size_t step);
  void move_tokens(std::size_t stage);
  void put(const Placement& placement, const Byte* logical, Bytes bytes);
  void put_transformed_weights(const WindowTask& task, const Operand& weights);
  Tensor take_output(std::size_t stage);

  const Plan& plan_;
  const Workload& workload_;
  bool check_;
  bool unwatched_ = false;
  OutputSink on_output_;
  StepWatcher watcher_;
  std::vector<std::size_t> last_use_;  // by operand; for an owner, over all its reshapes

  DramContents contents_;
  std::set<OperandId> placed_;
  std::set<std::size_t> stages_placed_;  // whose constants have been
  std::map<OperandId, Tensor> probed_;
  Checker::Values values_;  // for the golden model
  std::size_t next_layer_ = 0;
  Checker checker_;
};

}  // namespace packsim
