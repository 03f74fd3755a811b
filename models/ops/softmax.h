// Softmax along one axis, or its logarithm.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Softmax : TakesWide {
  static constexpr std::string_view kName = "softmax";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  Index axis = -1;
  bool log = false;

  LayerKeys keys(StepSettings& s) {
    return {axis_key(axis), {"log", key::Flag{&log}}, output_key(s)};
  }
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  // By default the values of 8 or 16 bits span [0, 1).
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer) {
    if (layer.random.chance(50)) axis = layer.random.between(0, std::ssize(layer.previous) - 1);
    return true;
  }
};

}  // namespace packsim
