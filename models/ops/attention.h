// Multi-head attention on a ragged batch. q, k and v are [tokens, hidden]; a head is a range of
// their columns.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

// The step.
struct Attention {
  static constexpr std::string_view kName = "attention";
  static constexpr Storage kStorage = Storage::row_major;

  Index heads = 1;
  bool causal = false;

  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  static ScaledOutput scales(ScaleRule& rule);
};

// What every layer with attention has.
struct RaggedLayer {
  static constexpr Index kFromInput = 0;

  Ragged sequences;
  Attention attention;
  Index hidden = kFromInput;
  bool padded = false;  // every sequence to the longest

 protected:
  LayerKeys ragged_keys(StepSettings& s);
  KnownInputs token_inputs(int count) const;
  // Returns the shape of an input.
  Shape draw_batch(RandomChoices& random);
};

// The layer: the step, with any padding around it.
struct AttentionLayer : RaggedLayer {
  static constexpr std::string_view kName = "attention";
  static constexpr int kInputs = 3;

  LayerKeys keys(StepSettings& s);
  KnownInputs known_inputs() const { return token_inputs(kInputs); }
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
