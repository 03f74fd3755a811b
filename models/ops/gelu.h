// GELU, in its erf form, as a layer of its own.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Gelu : TakesWide {
  static constexpr std::string_view kName = "gelu";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  // The work is done by the step's activation, which no key can change.
  static LayerKeys keys(StepSettings& s) {
    s.activation = Activation::gelu;
    return {output_key(s)};
  }
  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& rule) { return rule.fit_function(); }
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

}  // namespace packsim
