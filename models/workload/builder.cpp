#include "models/workload/builder.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "models/workload/count.h"
#include "models/workload/operands.h"
#include "models/workload/scales.h"
#include "models/workload/shapes.h"

namespace packsim {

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
    if (size_of(input.quantization.type) > 1 && !is_any<Offsets>(spec.step.op)) {
      throw KeyError(
          "input", fmt::format("'{}' gives {}, which feeds no other layer; only int8 and uint8 do",
                               input.name, name_of(input.quantization.type)));
    }
    shapes.push_back(input.shape);
  }
  Layer& layer = workload_.layers.back();
  const std::string name = spec.step.name.empty() ? layer.name : layer.name + "/" + spec.step.name;
  StepOperands operands = settle_operands(
      workload_, spec, name, output_shape(spec.step.op, shapes, spec.step.sequences.get()));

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

std::shared_ptr<const Ragged> WorkloadBuilder::add_batch(const Ragged& batch,
                                                         const std::string& origin) {
  std::shared_ptr<const Ragged>& known = batches_[batch];
  if (known) return known;
  known = std::make_shared<const Ragged>(batch);
  auto lengths = std::make_shared<Tensor>(Shape{batch.sequences()}, Type::int32);
  for (Index s = 0; s < batch.sequences(); ++s)
    lengths->set(s, static_cast<std::int32_t>(batch.length(s)));
  const OperandId input = add_operand({.name = workload_.layers.back().name + "/lengths",
                                       .shape = lengths->shape(),
                                       .quantization = {.type = Type::int32},
                                       .file = lengths});
  add_step({.step = {.name = "offsets", .op = Offsets{}, .inputs = {input}, .origin = origin}});
  return known;
}

OperandId WorkloadBuilder::add_operand(Operand operand) {
  workload_.operands.push_back(std::move(operand));
  return workload_.operands.size() - 1;
}

}  // namespace packsim
