// Transformer encoder layers on a ragged batch, as the steps that they are made of.
//
// With a(x) = projection(attention(q(x), k(x), v(x))) and f(x) = ffn2(ffn1(x)), each copy gives
//   h = norm1(x + a(x)), y = norm2(h + f(h)),   or with norm_first
//   h = x + a(norm1(x)), y = h + f(norm2(h)).
#pragma once

#include "models/ops/common/ragged_layer.h"
#include "models/ops/layernorm.h"

namespace packsim {

struct Encoder : RaggedLayer {
  static constexpr std::string_view kName = "encoder";
  static constexpr int kInputs = 1;

  Index ffn = 1;
  Activation activation = Activation::relu;  // of ffn1
  bool norm_first = false;
  LayerNorm norm;
  Index repeat = 1;
  ByPart<TensorSpec> weights;  // generated for a part that is left out
  ByPart<TensorSpec> bias;     // none for a part that is left out
  ByPart<OutputSpec> outputs;

  LayerKeys keys(StepSettings& s);
  KnownInputs known_inputs() const;
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
