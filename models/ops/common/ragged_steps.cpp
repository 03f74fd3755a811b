#include "models/ops/common/ragged_steps.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

RaggedSteps::RaggedSteps(StepBuilder& builder, const RaggedLayer& layer,
                         const std::vector<OperandId>& inputs, const Techniques& techniques)
    : builder_(builder), techniques_(techniques), padded_(layer.padded) {
  const Shape& first = builder.operand(inputs[0]).shape;
  if (first.empty() || (layer.hidden != RaggedLayer::kFromInput && first.back() != layer.hidden)) {
    throw KeyError(
        "hidden",
        fmt::format("the input is {}, whose rows are not of the hidden size; make them agree",
                    to_text(first)));
  }
  take_batch(layer.sequences, inputs, "");
}

RaggedSteps::RaggedSteps(StepBuilder& builder, const RaggedLayer& layer,
                         const Techniques& techniques)
    : builder_(builder), techniques_(techniques), padded_(layer.padded) {
  take_batch(layer.sequences, {}, "");
}

Ragged RaggedSteps::in_slots(const Ragged& batch) const {
  if (padded_) return batch.padded_to_longest();
  return batch.padded_to_multiples(techniques_.grain_padding ? 1 : Techniques::kCoarseGrain);
}

RaggedSteps RaggedSteps::for_keys(const Ragged& batch, const std::vector<OperandId>& inputs,
                                  const std::string& prefix) const {
  RaggedSteps steps = *this;
  steps.take_batch(batch, inputs, prefix);
  return steps;
}

void RaggedSteps::take_batch(const Ragged& batch, const std::vector<OperandId>& inputs,
                             const std::string& prefix) {
  const std::string key = prefix + "lengths";
  for (const OperandId id : inputs) {
    const Shape& shape = builder_.operand(id).shape;
    if (shape.size() == 2 && shape[0] == batch.tokens()) continue;
    throw KeyError(key, fmt::format("the {0} add up to {1} tokens, but the input is {2}; "
                                    "it must be [{1},{3}]",
                                    key, batch.tokens(), to_text(shape),
                                    prefix.empty() ? "hidden" : "kv_heads x head size"));
  }
  slots_ = builder_.add_batch(in_slots(batch), prefix);
}

OperandId RaggedSteps::add(std::string name, const Operation& op, std::vector<OperandId> inputs,
                           StepSettings settings) {
  settings.techniques = techniques_;
  return builder_.add_step({std::move(name), op, std::move(inputs), slots_, std::move(settings)});
}

OperandId RaggedSteps::add_part(const std::string& name, const Operation& op,
                                std::vector<OperandId> inputs, StepSettings settings) {
  try {
    return add(name, op, std::move(inputs), std::move(settings));
  } catch (const KeyError& error) {
    throw KeyError(error.key(), fmt::format("part {}: {}", name, error.what()));
  }
}

OperandId RaggedSteps::pad(const std::string& name, OperandId tokens) {
  return pads() ? add(name, PadTokens{}, {tokens}) : tokens;
}

OperandId RaggedSteps::unpad(OperandId rows) {
  return pads() ? add("unpad", UnpadTokens{}, {rows}) : rows;
}

}  // namespace packsim
