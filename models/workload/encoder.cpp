#include "models/workload/encoder.h"

namespace packsim {
namespace {

// Scores then have a deviation of 2: attention prefers some tokens, as a trained one does.
constexpr double kQueryDeviation = 1.4;
// Of what is added to the residual. Random attention pulls a sequence's tokens together, and at a
// deviation of 1 they are all alike after eight layers.
constexpr double kBranchDeviation = 0.2;

}  // namespace

OperandId add_encoder(WorkloadBuilder& builder, const EncoderSpec& spec) {
  const Index hidden = builder.workload().operands[spec.input].shape.back();
  const auto part = [&](const char* name, const Operation& op, std::vector<OperandId> inputs) {
    StepSpec step{.step = {.name = name,
                           .op = op,
                           .inputs = std::move(inputs),
                           .sequences = spec.sequences,
                           .origin = spec.origin}};
    if (is_any<Linear, LayerNorm>(op)) {
      step.weights = TensorSpec{};
      if (spec.bias) step.bias = TensorSpec{};
    }
    return step;
  };
  const auto linear = [&](const char* name, OperandId input, double deviation) {
    StepSpec step = part(name, Linear{hidden}, {input});
    step.deviation = deviation;
    return builder.add_step(step);
  };

  const OperandId q = linear("q", spec.input, kQueryDeviation);
  const OperandId k = linear("k", spec.input, kQueryDeviation);
  const OperandId v = linear("v", spec.input, 1);
  const OperandId mixed = builder.add_step(part("attention", Attention{spec.heads}, {q, k, v}));
  const OperandId projected = linear("projection", mixed, kBranchDeviation);
  const OperandId sum1 = builder.add_step(part("add1", Add{}, {projected, spec.input}));
  const OperandId h = builder.add_step(part("norm1", LayerNorm{}, {sum1}));

  StepSpec ffn1 = part("ffn1", Linear{spec.ffn}, {h});
  ffn1.step.activation = spec.activation;
  const OperandId wide = builder.add_step(ffn1);
  const OperandId narrow = linear("ffn2", wide, kBranchDeviation);
  const OperandId sum2 = builder.add_step(part("add2", Add{}, {narrow, h}));
  StepSpec norm2 = part("norm2", LayerNorm{}, {sum2});
  norm2.output = spec.output;
  return builder.add_step(norm2);
}

}  // namespace packsim
