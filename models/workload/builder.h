// Builds a workload one layer at a time, validating as it goes. Faults throw KeyError.
#pragma once

#include <map>
#include "models/workload/spec.h"

namespace packsim {

class WorkloadBuilder {
 public:
  WorkloadBuilder(std::string name, std::uint64_t seed);

  // What is added from here on belongs to this layer.
  void begin_layer(std::string name, std::string op);
  // A tensor that no step computes. `shape` is given where the layer fixes it, and `sequences`
  // where its rows are tokens.
  OperandId add_input(const TensorSpec& spec, const std::optional<Shape>& shape = {},
                      std::shared_ptr<const Ragged> sequences = {});
  // Returns the step's output.
  OperandId add_step(const StepSpec& spec);

  // The one copy of this batch. The first layer that uses it gets the step that builds its offsets.
  std::shared_ptr<const Ragged> add_batch(const Ragged& batch, const std::string& origin);

  const Workload& workload() const { return workload_; }
  Workload finish() && { return std::move(workload_); }

 private:
  OperandId add_operand(Operand operand);

  Workload workload_;
  std::map<Ragged, std::shared_ptr<const Ragged>> batches_;
  int inputs_of_layer_ = 0;
  Macs macs_ = 0;
};

}  // namespace packsim
