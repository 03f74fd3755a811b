// A language model's step on a ragged batch: from each sequence's new tokens to logits. A sequence
// with no past is a prefill, and one with a single new token decodes; a batch may have both.
//
//   x = embedding(tokens) + positions
//   each copy:  n = norm1(x);  k(n) and v(n) join the copy's cache
//               h = x + projection(attention(q(n), the cache))
//               x = h + down(activation(gate(norm2(h))) * up(norm2(h))), or without the gate
//                   h + down(activation(up(norm2(h))))
//   logits = head(norm(x))
//
// docs/language_models.md has the type of each edge, and why.
#pragma once

#include "models/ops/common/ragged_layer.h"

namespace packsim {

struct Decoder : RaggedLayer {
  static constexpr std::string_view kName = "decoder";
  static constexpr int kInputs = 0;
  static constexpr Index kHiddenOverHeads = 0;

  // The batch, besides the lengths of its new tokens.
  Shape tokens;             // generated if there are none
  Ragged past;              // of no sequences, if none has any
  Ragged capacity;          // likewise, if the cache has room for just this step
  bool all_logits = false;  // otherwise those of each sequence's last token

  // The model.
  Index vocabulary = 1;
  Index context = 0;  // the most tokens of a sequence; 0 for kLongestSequence
  Index head_size = kHiddenOverHeads;
  Index ffn = 1;
  Index repeat = 1;
  Activation activation = Activation::silu;
  bool gated = true;
  bool layer_norm = false;  // otherwise RMS norm
  double epsilon = 1e-5;
  bool learned_positions = false;  // otherwise rotary
  double theta = 10000;
  std::vector<double> frequencies;  // in the place of theta's
  bool int4 = false;                // the generated weights of the copies' products
  ByPart<TensorSpec> weights;       // generated for a part that is left out
  ByPart<TensorSpec> bias;          // none for a part that is left out
  ByPart<OutputSpec> outputs;
  ByPart<TensorSpec> cache;  // `keys` and `values` before the step; generated if left out

  LayerKeys keys(StepSettings& s);
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
