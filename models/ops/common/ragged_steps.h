// Adds the steps of one ragged layer. They all see the batch in the same slots, which are longer
// than the sequences if the layer is padded.
#pragma once

#include "models/ops/common/step_builder.h"

namespace packsim {

class RaggedSteps {
 public:
  // Throws a KeyError unless each input is [tokens, hidden].
  RaggedSteps(StepBuilder& builder, const RaggedLayer& layer, const std::vector<OperandId>& inputs,
              const Techniques& techniques);

  // For a layer without inputs.
  RaggedSteps(StepBuilder& builder, const RaggedLayer& layer, const Techniques& techniques);

  // Those for attention's k and v, whose rows are the tokens of `batch`. The layer's key that gives
  // it is `prefix` and "lengths".
  RaggedSteps for_keys(const Ragged& batch, const std::vector<OperandId>& inputs,
                       const std::string& prefix) const;
  // With the padding that the layer asks for.
  Ragged in_slots(const Ragged& batch) const;
  const std::shared_ptr<const Ragged>& slots() const { return slots_; }

  // Each returns its step's output.
  OperandId add(std::string name, const Operation& op, std::vector<OperandId> inputs,
                StepSettings settings = {});
  // The same for a part that the user's keys name, as its errors then do.
  OperandId add_part(const std::string& name, const Operation& op, std::vector<OperandId> inputs,
                     StepSettings settings);
  // The rows of the steps that follow are not the batch's.
  void leave_the_batch() { slots_.reset(); }
  // Into the slots, and out of them. If nothing is padded, there is no step.
  OperandId pad(const std::string& name, OperandId tokens);
  OperandId unpad(OperandId rows);

 private:
  void take_batch(const Ragged& batch, const std::vector<OperandId>& inputs,
                  const std::string& prefix);
  bool pads() const { return slots_->rows() != slots_->tokens(); }

  StepBuilder& builder_;
  Techniques techniques_;
  bool padded_;
  std::shared_ptr<const Ragged> slots_;
};

}  // namespace packsim
