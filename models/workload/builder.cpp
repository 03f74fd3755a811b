#include "models/workload/builder.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/workload/count.h"

namespace packsim {

WorkloadBuilder::WorkloadBuilder(std::string name, std::uint64_t seed)
    : workload_{.name = std::move(name), .seed = seed} {}

void WorkloadBuilder::begin_layer(std::string name, std::string origin) {
  workload_.layers.push_back({.name = std::move(name), .first_step = workload_.steps.size()});
  origin_ = std::move(origin);
  given_tensors_ = 0;
  shared_parameters_.clear();
}

void WorkloadBuilder::add_input(OperandId id) { workload_.layers.back().inputs.push_back(id); }

void WorkloadBuilder::add_input(const TensorSpec& spec, const KnownInputs& known) {
  const Layer& layer = workload_.layers.back();
  OperandRole role{.key = "input",
                   .name = fmt::format("{}/input{}", layer.name, given_tensors_++),
                   .seed = workload_.seed,
                   .widest = Type::int32};
  if (!known.shapes.empty()) role.shape = known.shapes[layer.inputs.size()];
  Operand input = make_tensor(spec, role);
  if (input.generator && !known.sequences.empty())
    input.generator->sequences = known.sequences[layer.inputs.size()];
  add_input(add_operand(std::move(input)));
}

OperandId WorkloadBuilder::complete_layer(const LayerKind& kind, const StepSettings& settings,
                                          const LayerKeys& keys) {
  Layer& layer = workload_.layers.back();
  const OperandId output = add_steps(kind, *this, layer.inputs, settings);
  layer.op = name_of(kind);
  for (const LayerKey& key : keys) {
    const auto* lengths = std::get_if<key::Lengths>(&key.value);
    if (lengths != nullptr && lengths->field->sequences() > 0)
      layer.lengths[std::string(key.name)] = lengths->field->lengths();
  }
  layer.end_step = workload_.steps.size();
  return output;
}

void WorkloadBuilder::check_types(const StepSpec& spec) const {
  if (std::holds_alternative<Offsets>(spec.op) || std::holds_alternative<HostNode>(spec.op)) return;
  for (std::size_t i = 0; i < spec.inputs.size(); ++i) {
    const Operand& input = operand(spec.inputs[i]);
    const Type type = input.quantization.type;
    const Type widest = widest_input(spec.op, i);
    const bool has_a_scale = size_of(type) <= 2 || (type == Type::int32 && input.bound > 0);
    if (has_a_scale && size_of(type) <= size_of(widest)) continue;
    const char* why = widest == Type::int8    ? "this layer takes only int8 and uint8 there"
                      : widest == Type::int16 ? "this layer takes only int8, uint8 and int16"
                                              : "indices, the host's results, and sums with a "
                                                "scale for each filter feed no other layer";
    throw KeyError("input", fmt::format("'{}' is {}; {}", input.name, name_of(type), why));
  }
}

std::optional<OperandId> WorkloadBuilder::add_parameter(const ScaleRule& rule,
                                                        const std::string& key, bool shared) {
  const auto made = rule.parameters().find(key);
  if (made == rule.parameters().end()) return std::nullopt;
  if (!shared) return add_operand(made->second);
  const auto [known, fresh] = shared_parameters_.try_emplace(made->second.file);
  if (fresh) known->second = add_operand(made->second);
  return known->second;
}

ScaleRule WorkloadBuilder::layer_rule(OperandId input, const StepSettings& settings) const {
  return {{&operand(input)}, settings, workload_.layers.back().name, workload_.seed};
}

void WorkloadBuilder::adopt(const ScaleRule& rule) {
  Layer& layer = workload_.layers.back();
  layer.guessed_scale = layer.guessed_scale || rule.guessed();
  for (const auto& [key, made] : rule.parameters()) layer.parameters[key] = add_operand(made);
}

OperandId WorkloadBuilder::add_constant(const std::string& name, const TensorSpec& spec) {
  return add_operand(make_tensor(spec, {.key = "op",
                                        .name = workload_.layers.back().name + "/" + name,
                                        .seed = workload_.seed,
                                        .widest = Type::int32}));
}

OperandId WorkloadBuilder::add_generated(const std::string& name, const TensorSpec& spec,
                                         const Ragged& sequences) {
  const OperandId id = add_constant(name, spec);
  workload_.operands[id].generator.value().sequences = std::make_shared<const Ragged>(sequences);
  return id;
}

RandomStream WorkloadBuilder::stream(const std::string& name) const {
  return RandomStream(workload_.seed).branch(workload_.layers.back().name + "/" + name);
}

OperandId WorkloadBuilder::add_step(const StepSpec& spec) {
  check_types(spec);
  Step step{.name = spec.name,
            .op = spec.op,
            .inputs = spec.inputs,
            .activation = spec.settings.activation,
            .shares_parameters = spec.shares_parameters,
            .sequences = spec.sequences,
            .techniques = spec.settings.techniques,
            .pinned = spec.settings.pinned,
            .origin = origin_};
  const std::string& layer = workload_.layers.back().name;
  const std::string name = spec.name.empty() ? layer : layer + "/" + spec.name;
  const Shape shape = output_shape(step.op, workload_.input_shapes(step));

  std::vector<const Operand*> inputs;
  inputs.reserve(step.inputs.size());
  for (const OperandId id : step.inputs) inputs.push_back(&operand(id));
  ScaleRule rule(std::move(inputs), spec.settings, name, workload_.seed);
  const ScaledOutput scaled = scales_of(step.op, rule);
  step.table = rule.table();
  step.weights = add_parameter(rule, "weights", spec.shares_parameters);
  step.bias = add_parameter(rule, "bias", spec.shares_parameters);
  if (rule.guessed()) workload_.layers.back().guessed_scale = true;
  step.output = add_operand({.name = name,
                             .shape = shape,
                             .quantization = scaled.quantization,
                             .scale_is_implied = scaled.scale_is_implied,
                             .expected = scaled.expected,
                             .bound = scaled.bound});

  macs_ += count(workload_, step).padded_macs;
  if (macs_ > kMostMacs) {
    throw KeyError("op", "the workload has more than 2^56 MACs; make it smaller");
  }
  return workload_.steps.emplace_back(std::move(step)).output;
}

std::shared_ptr<const Ragged> WorkloadBuilder::add_batch(const Ragged& batch,
                                                         const std::string& prefix) {
  std::shared_ptr<const Ragged>& known = batches_[batch];
  if (known) return known;
  known = std::make_shared<const Ragged>(batch);
  auto lengths = std::make_shared<Tensor>(Shape{batch.sequences()}, Type::int32);
  for (Index s = 0; s < batch.sequences(); ++s)
    lengths->set(s, static_cast<std::int32_t>(batch.length(s)));
  const OperandId input =
      add_operand({.name = workload_.layers.back().name + "/" + prefix + "lengths",
                   .shape = lengths->shape(),
                   .quantization = {.type = Type::int32},
                   .file = lengths});
  add_step({.name = prefix + "offsets", .op = Offsets{}, .inputs = {input}});
  return known;
}

OperandId WorkloadBuilder::add_operand(Operand operand) {
  workload_.operands.push_back(std::move(operand));
  return workload_.operands.size() - 1;
}

}  // namespace packsim
