// How a layer puts its steps into a workload. Faults throw a KeyError.
#pragma once

#include "models/ops/operation.h"

namespace packsim {

struct StepSpec {
  std::string name;  // within its layer; empty if it is the whole layer
  Operation op;
  std::vector<OperandId> inputs;
  std::shared_ptr<const Ragged> sequences;  // set if the rows are the tokens of a ragged batch
  StepSettings settings;
};

class StepBuilder {
 public:
  virtual ~StepBuilder() = default;

  virtual const Operand& operand(OperandId id) const = 0;
  // Returns the step's output.
  virtual OperandId add_step(const StepSpec& spec) = 0;
  // The one copy of this batch. The first layer that uses it gets the step that builds its offsets,
  // whose name begins with `prefix`.
  virtual std::shared_ptr<const Ragged> add_batch(const Ragged& batch,
                                                  const std::string& prefix) = 0;
};

}  // namespace packsim
