// A validated workload: layers, each of one or more steps, in the order that they run. Every
// shape and scale is known; no generated value exists until someone asks for it.
#pragma once

#include "models/operand/operand.h"
#include "models/ops/operation.h"
#include "models/workload/fidelity.h"
#include "models/workload/output.h"

namespace packsim {

struct Step {
  std::string name;  // within its layer; empty if it is the whole layer
  Operation op;
  std::vector<OperandId> inputs;
  std::optional<OperandId> weights;
  std::optional<OperandId> bias;
  OperandId output = 0;
  Activation activation = Activation::none;
  std::shared_ptr<const FunctionTable> table;  // if the activation runs as one
  bool shares_parameters = false;              // its weights and bias, with other steps
  std::shared_ptr<const Ragged> sequences;     // set if the rows are the tokens of a ragged batch
  Techniques techniques;
  Mapping pinned;
  std::string origin;  // "file:line:column: layer 'name'", to begin a message with

  // For a pattern of particular operators, such as a fusion. What every operator must answer is
  // asked of its unit instead.
  template <class Op>
  bool is() const {
    return std::holds_alternative<Op>(op);
  }
  // Inputs, then weights and bias.
  std::vector<OperandId> operands() const {
    std::vector<OperandId> all = inputs;
    if (weights) all.push_back(*weights);
    if (bias) all.push_back(*bias);
    return all;
  }
  // Those, and the output.
  std::vector<OperandId> touched() const {
    std::vector<OperandId> all = operands();
    all.push_back(output);
    return all;
  }
};

struct Layer {
  std::string name;
  std::string op;
  std::vector<OperandId> inputs;
  std::size_t first_step = 0;
  std::size_t end_step = 0;
  bool guessed_scale = false;  // packsim chose a scale in it from statistics, and not the user
  // By key, the tensors of which its steps take only parts. No step touches them.
  std::map<std::string, OperandId> parameters;
  std::map<std::string, Shape> lengths;  // by key, as they were read or drawn
  std::vector<OperandId> side_outputs;   // that later layers may read by their own names
};

// An operator that an importer left out.
struct Skipped {
  std::string name;
  std::string op;
};

struct Workload {
  std::string name;
  std::uint64_t seed = 1;
  std::vector<Operand> operands;
  std::vector<Step> steps;
  std::vector<Layer> layers;
  std::vector<std::string> notes;  // that its reports must carry
  std::vector<Skipped> skipped;
  std::vector<Output> outputs;               // as listed, if they are; `outputs_of` has the default
  Fidelity best_fidelity = Fidelity::given;  // that `fidelity_of` may find
  std::vector<std::string> guessed_scales;   // the names of those that an importer guessed

  const Operand& input(const Step& step, std::size_t i = 0) const {
    return operands[step.inputs[i]];
  }
  const Operand& output(const Step& step) const { return operands[step.output]; }
  const Operand& output(const Layer& layer) const { return output(steps[layer.end_step - 1]); }
  std::span<const Step> steps_of(const Layer& layer) const {
    return {steps.data() + layer.first_step, layer.end_step - layer.first_step};
  }
  // The real value of one LSB of what a step computes before its output stage.
  double result_scale(const Step& step) const {
    const bool looked_up = step.table && !step.table->axis.gates;
    return looked_up ? step.table->axis.unit() : output(step).quantization.scale;
  }
  std::optional<Index> view_offset(const Step& step) const {
    return step.inputs.empty() ? std::nullopt : packsim::view_offset(step.op, input(step).shape);
  }
  InputShapes input_shapes(const Step& step) const;
  Work work(const Step& step) const {
    return work_of(step.op, input_shapes(step), output(step).shape);
  }
};

// The layer's result under its own name, in its own shape and type.
Output output_of_layer(const Workload& workload, std::size_t layer);
// The indices of the layers whose results no other layer takes.
std::vector<std::size_t> unread_layers(const Workload& workload);
// Those that it lists, or else its unread layers.
std::vector<Output> outputs_of(const Workload& workload);

// The workload's notes, then one each for its guessed scales, its int4 weights and what was
// skipped.
std::vector<std::string> notes_of(const Workload& workload);

}  // namespace packsim
