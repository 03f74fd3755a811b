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
  // Earlier steps of the layer with this flag and the same file have the same weights and bias.
  bool shares_parameters = false;
};

class StepBuilder {
 public:
  virtual ~StepBuilder() = default;

  virtual const Operand& operand(OperandId id) const = 0;
  // Returns the step's output.
  virtual OperandId add_step(const StepSpec& spec) = 0;
  // For a layer whose steps take only parts of its weights and bias. This rule makes those whole,
  // and `adopt` then keeps what it made and chose as the layer's own.
  virtual ScaleRule layer_rule(OperandId input, const StepSettings& settings) const = 0;
  virtual void adopt(const ScaleRule& rule) = 0;
  // A tensor that the layer itself provides.
  virtual OperandId add_constant(const std::string& name, const TensorSpec& spec) = 0;
  // The same, but generated from the seed. Its rows are the slots of these sequences.
  virtual OperandId add_generated(const std::string& name, const TensorSpec& spec,
                                  const Ragged& sequences) = 0;
  // For whatever else the layer makes up.
  virtual RandomStream stream(const std::string& name) const = 0;
  // Later layers may read this result too, as "layer/step".
  virtual void publish(OperandId id) = 0;
  // The one copy of this batch. The first layer that uses it gets the step that builds its offsets,
  // whose name begins with `prefix`.
  virtual std::shared_ptr<const Ragged> add_batch(const Ragged& batch,
                                                  const std::string& prefix) = 0;
};

}  // namespace packsim
