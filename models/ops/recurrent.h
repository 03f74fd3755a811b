// LSTM and GRU, as ONNX's with their usual activations, unrolled into products and elementwise
// steps.
//
// The inputs are x [time, batch, features], and perhaps the first hidden and cell states
// [directions, batch, hidden]. The output is every hidden state: [time, directions, batch, hidden].
// Gates and states are int32. Only the copy of the hidden state that the engine multiplies has 8
// bits.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Recurrent {
  enum class Direction { forward, reverse, bidirectional };
  static constexpr std::array<std::string_view, 3> kDirections{"forward", "reverse",
                                                               "bidirectional"};
  static constexpr int kInputs = kAnyNumber;

  Index hidden = 1;
  Direction direction = Direction::forward;
  std::optional<TensorSpec> recurrent_weights;

  Index directions() const { return direction == Direction::bidirectional ? 2 : 1; }
  bool draw(RandomLayer& layer);

 protected:
  LayerKeys recurrent_keys(StepSettings& s);
};

// Its gates are input, output, forget and cell. Later layers may read its last cell states as
// "layer/cell".
struct Lstm : Recurrent {
  static constexpr std::string_view kName = "lstm";

  LayerKeys keys(StepSettings& s) { return recurrent_keys(s); }
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
};

// Its gates are update, reset and hidden.
struct Gru : Recurrent {
  static constexpr std::string_view kName = "gru";

  bool linear_before_reset = false;

  LayerKeys keys(StepSettings& s);
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
};

}  // namespace packsim
