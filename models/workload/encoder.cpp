#include "models/workload/encoder.h"

namespace packsim {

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
  // Scores then have a deviation of 2: attention prefers some tokens, as a trained one does.
  const auto query_or_key = [&](const char* name) {
    StepSpec step = part(name, Linear{hidden}, {spec.input});
    step.deviation = 1.4;
    return builder.add_step(step);
  };

  const OperandId q = query_or_key("q");
  const OperandId k = query_or_key("k");
  const OperandId v = builder.add_step(part("v", Linear{hidden}, {spec.input}));
  const OperandId mixed = builder.add_step(part("attention", Attention{spec.heads}, {q, k, v}));
  const OperandId projected = builder.add_step(part("projection", Linear{hidden}, {mixed}));
  const OperandId sum1 = builder.add_step(part("add1", Add{}, {projected, spec.input}));
  const OperandId h = builder.add_step(part("norm1", LayerNorm{}, {sum1}));

  StepSpec ffn1 = part("ffn1", Linear{spec.ffn}, {h});
  ffn1.step.activation = spec.activation;
  const OperandId wide = builder.add_step(ffn1);
  const OperandId narrow = builder.add_step(part("ffn2", Linear{hidden}, {wide}));
  const OperandId sum2 = builder.add_step(part("add2", Add{}, {narrow, h}));
  StepSpec norm2 = part("norm2", LayerNorm{}, {sum2});
  norm2.output = spec.output;
  return builder.add_step(norm2);
}

}  // namespace packsim
