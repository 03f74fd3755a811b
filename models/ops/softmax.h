// Softmax along the last axis.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Softmax {
  static constexpr std::string_view kName = "softmax";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  static LayerKeys keys(StepSettings& s) { return {output_key(s)}; }
  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  // By default its 256 values span [0, 1).
  static ScaledOutput scales(ScaleRule& rule);
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

}  // namespace packsim
