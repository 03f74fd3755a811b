#include "models/workload/encoder.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

// Scores then have a deviation of 2: attention prefers some tokens, as a trained one does.
constexpr double kQueryDeviation = 1.4;
// Of what is added to the residual. Random attention pulls a sequence's tokens together, and at a
// deviation of 1 they are all alike after eight layers.
constexpr double kBranchDeviation = 0.2;

// The steps of one layer, which all see the batch in the same slots.
class RaggedSteps {
 public:
  RaggedSteps(WorkloadBuilder& builder, const AttentionSpec& spec)
      : builder_(builder), spec_(spec) {
    const Ragged& batch = spec.sequences;
    for (const OperandId id : spec.inputs) {
      const Shape& shape = builder.workload().operands[id].shape;
      if (shape.size() == 2 && shape[0] == batch.tokens()) continue;
      throw KeyError("lengths",
                     fmt::format("the lengths add up to {0} tokens, but the input is {1}; "
                                 "it must be [{0},hidden]",
                                 batch.tokens(), to_text(shape)));
    }
    const Index grain = spec.techniques.grain_padding ? 1 : Techniques::kCoarseGrain;
    slots_ = builder.add_batch(
        spec.padded ? batch.padded_to_longest() : batch.padded_to_multiples(grain), spec.origin);
  }

  StepSpec step(std::string name, const Operation& op, std::vector<OperandId> inputs) const {
    return {.step = {.name = std::move(name),
                     .op = op,
                     .inputs = std::move(inputs),
                     .sequences = slots_,
                     .techniques = spec_.techniques,
                     .origin = spec_.origin}};
  }
  bool pads() const { return slots_->rows() != slots_->tokens(); }
  OperandId enter(const std::string& name, OperandId tokens) {
    return pads() ? builder_.add_step(step(name, Pad{}, {tokens})) : tokens;
  }
  OperandId leave(OperandId rows) {
    return pads() ? builder_.add_step(step("unpad", Unpad{}, {rows})) : rows;
  }

 private:
  WorkloadBuilder& builder_;
  const AttentionSpec& spec_;
  std::shared_ptr<const Ragged> slots_;
};

// One copy of an encoder layer.
class Copy {
 public:
  Copy(WorkloadBuilder& builder, const EncoderSpec& spec, const RaggedSteps& steps, Index number)
      : builder_(builder),
        spec_(spec),
        steps_(steps),
        number_(number),
        hidden_(builder.workload().operands[spec.inputs[0]].shape.back()) {}

  OperandId add(OperandId x) {
    const LayerNorm norm{spec_.epsilon};
    if (spec_.norm_first) {
      const OperandId h = part("add1", Add{}, {attend(part("norm1", norm, {x})), x});
      return part("add2", Add{}, {feed_forward(part("norm2", norm, {h})), h});
    }
    const OperandId h = part("norm1", norm, {part("add1", Add{}, {attend(x), x})});
    return part("norm2", norm, {part("add2", Add{}, {feed_forward(h), h})});
  }

 private:
  OperandId attend(OperandId x) {
    const OperandId q = part("q", Linear{hidden_}, {x}, kQueryDeviation);
    const OperandId k = part("k", Linear{hidden_}, {x}, kQueryDeviation);
    const OperandId v = part("v", Linear{hidden_}, {x});
    return part("projection", Linear{hidden_}, {part("attention", spec_.attention, {q, k, v})},
                kBranchDeviation);
  }
  OperandId feed_forward(OperandId x) {
    return part("ffn2", Linear{hidden_}, {part("ffn1", Linear{spec_.ffn}, {x})}, kBranchDeviation);
  }

  template <class Spec>
  std::optional<Spec> given(const ByPart<Spec>& copies, std::string_view name) const {
    if (copies.empty()) return std::nullopt;
    const auto& parts = copies[copies.size() == 1 ? 0 : number_];
    const auto found = parts.find(name);
    return found != parts.end() ? std::optional(found->second) : std::nullopt;
  }

  OperandId part(std::string_view name, const Operation& op, std::vector<OperandId> inputs,
                 double deviation = 1) {
    StepSpec step =
        steps_.step(spec_.repeat == 1 ? std::string(name) : fmt::format("{}/{}", number_, name), op,
                    std::move(inputs));
    step.deviation = deviation;
    if (name == "ffn1") step.step.activation = spec_.activation;
    if (is_any<Linear, LayerNorm>(op)) {
      step.weights = given(spec_.weights, name).value_or(TensorSpec{});
      step.bias = given(spec_.bias, name);
    }
    const bool last = number_ + 1 == spec_.repeat && name == (spec_.norm_first ? "add2" : "norm2");
    step.output = last && spec_.output.given() ? spec_.output
                                               : given(spec_.outputs, name).value_or(OutputSpec{});
    try {
      return builder_.add_step(step);
    } catch (const KeyError& error) {
      throw KeyError(error.key(), fmt::format("part {}: {}", step.step.name, error.what()));
    }
  }

  WorkloadBuilder& builder_;
  const EncoderSpec& spec_;
  const RaggedSteps& steps_;
  Index number_;
  Index hidden_;
};

}  // namespace

OperandId add_attention(WorkloadBuilder& builder, const AttentionSpec& spec) {
  RaggedSteps steps(builder, spec);
  StepSpec attention =
      steps.step("attention", spec.attention,
                 {steps.enter("pad_q", spec.inputs[0]), steps.enter("pad_k", spec.inputs[1]),
                  steps.enter("pad_v", spec.inputs[2])});
  attention.output = spec.output;
  return steps.leave(builder.add_step(attention));
}

OperandId add_encoder(WorkloadBuilder& builder, const EncoderSpec& spec) {
  RaggedSteps steps(builder, spec);
  OperandId x = steps.enter("pad", spec.inputs[0]);
  for (Index number = 0; number < spec.repeat; ++number)
    x = Copy(builder, spec, steps, number).add(x);
  return steps.leave(x);
}

}  // namespace packsim
