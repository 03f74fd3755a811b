// Attention as a layer: its step, with any padding around it.
#pragma once

#include "models/ops/common/ragged_layer.h"

namespace packsim {

struct AttentionLayer : RaggedLayer {
  static constexpr std::string_view kName = "attention";
  static constexpr int kInputs = 3;

  Ragged key_sequences;  // of no sequences, if the keys are the queries' own tokens

  LayerKeys keys(StepSettings& s);
  KnownInputs known_inputs() const;
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);

 private:
  bool has_key_lengths() const { return key_sequences.sequences() > 0; }
  const Ragged& key_batch() const { return has_key_lengths() ? key_sequences : sequences; }
  Shape key_shape(Index width) const;
  void check_key_lengths() const;
};

}  // namespace packsim
