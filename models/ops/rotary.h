// Rotary position embedding: it turns pairs of a head's elements by angles that grow with the
// token's position.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

// The step. Its second input is broadcast to the first but for the last axis, which holds a cosine
// where the first has a pair's one element, and a sine where it has the other.
struct Rotate : TakesWide {
  static constexpr std::string_view kName = "rotate";
  static constexpr Storage kStorage = Storage::row_major;

  bool interleaved = false;  // a pair is two neighbours; otherwise element i of each half
  Index heads = 1;           // along the first input's last axis, which all take the same turns

  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& rule);
};

// The angle by which each pair of a head turns from one position to the next.
std::vector<double> rotary_frequencies(double theta, Index head_size);
// The second input of a Rotate: int16 [positions, head size], with 14 bits after the point. Throws
// a KeyError that blames `key` if it would be too large.
TensorSpec rotary_turns(const Shape& positions, const std::vector<double>& frequencies,
                        bool interleaved, const std::string& key);

// The layer. With two inputs it is that step. With one, of [..., tokens, hidden], it makes the
// cosines and sines itself.
struct Rotary {
  static constexpr std::string_view kName = "rotary";
  static constexpr int kInputs = kAnyNumber;

  Rotate rotate;
  Index heads = 1;
  double theta = 10000;
  Shape positions;  // of the tokens; 0, 1, 2 and so on if there are none

  LayerKeys keys(StepSettings& s);
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
