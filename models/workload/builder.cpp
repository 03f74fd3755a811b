#include "models/workload/builder.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "models/workload/count.h"
#include "models/workload/operands.h"
#include "models/workload/scales.h"
#include "models/workload/shapes.h"

namespace packsim {
namespace {

void check_tokens(const Shape& shape, const Ragged& batch) {
  if (shape.size() == 2 && shape[0] == batch.tokens()) return;
  throw KeyError("lengths", fmt::format("the lengths add up to {0} tokens, but the input is {1}; "
                                        "it must be [{0},hidden]",
                                        batch.tokens(), to_text(shape)));
}

}  // namespace

WorkloadBuilder::WorkloadBuilder(std::string name, std::uint64_t seed)
    : workload_{.name = std::move(name), .seed = seed} {}

void WorkloadBuilder::begin_layer(std::string name, std::string op) {
  workload_.layers.push_back({.name = std::move(name),
                              .op = std::move(op),
                              .first_step = workload_.steps.size(),
                              .end_step = workload_.steps.size()});
  inputs_of_layer_ = 0;
}

OperandId WorkloadBuilder::add_input(const TensorSpec& spec, const std::optional<Shape>& shape,
                                     std::shared_ptr<const Ragged> sequences) {
  if (!spec.filter_scales.empty()) {
    throw KeyError("input", "an input has one scale; give a number");
  }
  const std::string name =
      fmt::format("{}/input{}", workload_.layers.back().name, inputs_of_layer_++);
  Operand operand =
      make_bytes(spec, {.key = "input", .name = name, .seed = workload_.seed, .shape = shape});
  if (operand.generator) operand.generator->sequences = std::move(sequences);
  return add_operand(std::move(operand));
}

OperandId WorkloadBuilder::add_step(const StepSpec& spec) {
  std::vector<Shape> shapes;
  for (const OperandId id : spec.step.inputs) {
    const Operand& input = workload_.operands[id];
    if (input.quantization.type == Type::int32) {
      throw KeyError("input", fmt::format("'{}' gives int32, which feeds no other layer; give it "
                                          "an int8 or uint8 output",
                                          input.name));
    }
    if (spec.step.sequences) check_tokens(input.shape, *spec.step.sequences);
    shapes.push_back(input.shape);
  }
  Layer& layer = workload_.layers.back();
  const std::string name = spec.step.name.empty() ? layer.name : layer.name + "/" + spec.step.name;
  StepOperands operands =
      settle_operands(workload_, spec, name, output_shape(spec.step.op, shapes));

  Step step = spec.step;
  if (operands.weights) step.weights = add_operand(std::move(*operands.weights));
  if (operands.bias) step.bias = add_operand(std::move(*operands.bias));
  step.output = add_operand(std::move(operands.output));
  macs_ += count(workload_, step).padded_macs;
  if (macs_ > kMostMacs) {
    throw KeyError("op", "the workload has more than 2^56 MACs; make it smaller");
  }
  workload_.steps.push_back(std::move(step));
  layer.end_step = workload_.steps.size();
  return workload_.steps.back().output;
}

OperandId WorkloadBuilder::add_operand(Operand operand) {
  workload_.operands.push_back(std::move(operand));
  return workload_.operands.size() - 1;
}

}  // namespace packsim
