// Builds a workload one layer at a time, validating as it goes. Faults throw a KeyError.
#pragma once

#include <map>

#include "models/ops/common/step_builder.h"
#include "models/workload/workload.h"

namespace packsim {

class WorkloadBuilder final : private StepBuilder {
 public:
  WorkloadBuilder(std::string name, std::uint64_t seed);

  // A layer is begun, then gets its inputs, and is then completed. `origin` is for messages.
  void begin_layer(std::string name, std::string origin);
  // The output of an earlier layer.
  void add_input(OperandId id);
  // A tensor that no step computes. `known` may fix its shape, and say that its rows are tokens.
  void add_input(const TensorSpec& spec, const KnownInputs& known);
  // Returns the layer's output. The keys are those that filled the other two.
  OperandId complete_layer(const LayerKind& kind, const StepSettings& settings,
                           const LayerKeys& keys);

  const Workload& workload() const { return workload_; }
  Workload finish() && { return std::move(workload_); }

 private:
  const Operand& operand(OperandId id) const override { return workload_.operands[id]; }
  OperandId add_step(const StepSpec& spec) override;
  ScaleRule layer_rule(OperandId input, const StepSettings& settings) const override;
  void adopt(const ScaleRule& rule) override;
  OperandId add_constant(const std::string& name, const TensorSpec& spec) override;
  OperandId add_generated(const std::string& name, const TensorSpec& spec,
                          const Ragged& sequences) override;
  RandomStream stream(const std::string& name) const override;
  void publish(OperandId id) override { workload_.layers.back().side_outputs.push_back(id); }
  std::shared_ptr<const Ragged> add_batch(const Ragged& batch, const std::string& prefix) override;
  void check_types(const StepSpec& spec) const;
  std::optional<OperandId> add_parameter(const ScaleRule& rule, const std::string& key,
                                         bool shared);
  OperandId add_operand(Operand operand);

  Workload workload_;
  std::map<Ragged, std::shared_ptr<const Ragged>> batches_;
  Macs macs_ = 0;
  // Of the layer that was begun last.
  std::string origin_;
  int given_tensors_ = 0;
  std::map<std::shared_ptr<const Tensor>, OperandId> shared_parameters_;
};

}  // namespace packsim
