// Adds the steps of a layer that is made of others.
#pragma once

#include "models/ops/common/step_builder.h"

namespace packsim {

class LayerSteps {
 public:
  explicit LayerSteps(StepBuilder& builder) : builder_(builder) {}

  // A copy, since adding a step moves the operands.
  Shape shape(OperandId id) const { return builder_.operand(id).shape; }

  // Each returns its step's output.
  OperandId add(std::string name, Operation op, std::vector<OperandId> inputs,
                StepSettings settings = {}) {
    return builder_.add_step({.name = std::move(name),
                              .op = std::move(op),
                              .inputs = std::move(inputs),
                              .settings = std::move(settings)});
  }
  OperandId reshape(std::string name, OperandId input, Shape sizes) {
    return add(std::move(name), Reshape{.sizes = std::move(sizes)}, {input});
  }
  OperandId slice(std::string name, OperandId input, Index axis, Range part) {
    return add(std::move(name), Slice{.starts = {part.first}, .ends = {part.end()}, .axes = {axis}},
               {input});
  }

 private:
  StepBuilder& builder_;
};

// The values of a layer's tensor, from which its steps get their parts as the workload is read.
// Throws a KeyError if they are too many for that.
std::shared_ptr<const Tensor> values_to_share_out(const Operand& operand);

// For a step that does a part of a layer's product: the layer's settings, with these weights, and
// with the bias and the output that `rule` has made for the whole.
StepSettings settings_of_part(const ScaleRule& rule, const ScaledOutput& output, Tensor weights);

}  // namespace packsim
