// What the elementwise operators share: two inputs, broadcast together as in NumPy.
#pragma once

#include "models/ops/common/operator.h"
#include "models/tensor/axes.h"

namespace packsim {

struct Broadcasting : TakesWide {
  static constexpr int kInputs = 2;
  static constexpr Storage kStorage = Storage::maps;

  static LayerKeys keys(StepSettings& s) { return {activation_key(s), output_key(s)}; }
  static Shape shape(const InputShapes& inputs) { return broadcast(inputs[0], inputs[1]); }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }

  static bool draw(RandomLayer& layer) {
    RandomChoices& random = layer.random;
    const Index dropped = random.chance(30) ? random.between(0, std::ssize(layer.previous) - 1) : 0;
    Shape other(layer.previous.begin() + dropped, layer.previous.end());
    for (Index& extent : other) extent = random.chance(25) ? 1 : extent;
    layer.inputs.insert(layer.inputs.begin() + random.between(0, 1), other);
    return true;
  }
};

}  // namespace packsim
