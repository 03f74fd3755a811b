// Chooses a step's weights, bias and output scale from what is expected of its inputs.
#pragma once

#include "models/workload/spec.h"

namespace packsim {

struct StepOperands {
  std::optional<Operand> weights;
  std::optional<Operand> bias;
  Operand output;
};

// `name` is the step's full name, and `shape` its output's.
StepOperands settle_operands(const Workload& workload, const StepSpec& spec,
                             const std::string& name, const Shape& shape);

}  // namespace packsim
