// Along the last axis: x / sqrt(mean(x^2) + epsilon) * weights.
#pragma once

#include "models/ops/common/norm.h"

namespace packsim {

struct RmsNorm : TakesWide {
  static constexpr std::string_view kName = "rmsnorm";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  double epsilon = 1e-5;
  bool affine = true;

  LayerKeys keys(StepSettings& s) {
    return {weights_key(s), epsilon_key(epsilon), {"affine", key::Flag{&affine}}, output_key(s)};
  }
  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  // Its rows keep their mean, but their mean square is 1, and that is what sets the range.
  ScaledOutput scales(ScaleRule& rule) const {
    return normalised_scales(rule, rule.input().shape.back(), affine, rule.input().shape.back());
  }
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

}  // namespace packsim
