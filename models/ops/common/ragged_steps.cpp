#include "models/ops/common/ragged_steps.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

RaggedSteps::RaggedSteps(StepBuilder& builder, const RaggedLayer& layer,
                         const std::vector<OperandId>& inputs, const Techniques& techniques)
    : builder_(builder), techniques_(techniques) {
  const Shape& first = builder.operand(inputs[0]).shape;
  if (first.empty() || (layer.hidden != RaggedLayer::kFromInput && first.back() != layer.hidden)) {
    throw KeyError(
        "hidden",
        fmt::format("the input is {}, whose rows are not of the hidden size; make them agree",
                    to_text(first)));
  }
  const Ragged& batch = layer.sequences;
  for (const OperandId id : inputs) {
    const Shape& shape = builder.operand(id).shape;
    if (shape.size() == 2 && shape[0] == batch.tokens()) continue;
    throw KeyError("lengths", fmt::format("the lengths add up to {0} tokens, but the input is {1}; "
                                          "it must be [{0},hidden]",
                                          batch.tokens(), to_text(shape)));
  }
  const Index grain = techniques.grain_padding ? 1 : Techniques::kCoarseGrain;
  slots_ = builder.add_batch(layer.padded ? batch.padded_to_longest()
                                          : batch.padded_to_multiples(grain));
}

OperandId RaggedSteps::add(std::string name, const Operation& op, std::vector<OperandId> inputs,
                           StepSettings settings) {
  settings.techniques = techniques_;
  return builder_.add_step({std::move(name), op, std::move(inputs), slots_, std::move(settings)});
}

OperandId RaggedSteps::pad(const std::string& name, OperandId tokens) {
  return pads() ? add(name, PadTokens{}, {tokens}) : tokens;
}

OperandId RaggedSteps::unpad(OperandId rows) {
  return pads() ? add("unpad", UnpadTokens{}, {rows}) : rows;
}

}  // namespace packsim
