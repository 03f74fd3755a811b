// Along the last axis: (x - mean) / sqrt(variance + epsilon) * weights + bias.
#pragma once

#include "models/ops/common/norm.h"

namespace packsim {

struct LayerNorm : TakesWide {
  static constexpr std::string_view kName = "layernorm";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  double epsilon = 1e-5;
  bool affine = true;

  LayerKeys keys(StepSettings& s) {
    return {weights_key(s),
            bias_key(s),
            epsilon_key(epsilon),
            {"affine", key::Flag{&affine}},
            output_key(s)};
  }
  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  ScaledOutput scales(ScaleRule& rule) const {
    return normalised_scales(rule, rule.input().shape.back(), affine, rule.input().shape.back());
  }
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

}  // namespace packsim
