// What a user may say about a step, apart from the operator's own attributes. An operator takes
// only those that its table of keys names.
#pragma once

#include "models/operand/spec.h"
#include "models/ops/common/mapping.h"
#include "models/ops/common/techniques.h"
#include "models/tensor/fixed_point.h"

namespace packsim {

// What some activations need besides their name.
struct FunctionSettings {
  std::optional<double> alpha;
  std::optional<double> beta;
  std::shared_ptr<const SampledFunction> table;
};

struct StepSettings {
  std::optional<TensorSpec> weights;
  std::optional<TensorSpec> bias;
  OutputSpec output;
  Activation activation = Activation::none;
  FunctionSettings function;
  Techniques techniques;
  Mapping pinned;
  double deviation = 1;  // that the real sums get, where generated weights leave it free
};

}  // namespace packsim
