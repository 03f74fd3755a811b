// Its input at another scale, or through an activation alone.
#pragma once

#include "models/ops/concat.h"

namespace packsim {

struct Rescale : TakesWide {
  static constexpr std::string_view kName = "rescale";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  static LayerKeys keys(StepSettings& s) { return {activation_key(s), output_key(s)}; }
  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  // The scales of a concatenation of one input: without an `output`, that input's.
  static ScaledOutput scales(ScaleRule& rule) {
    return runs_as_table(rule.settings().activation) ? rule.fit_function() : Concat::scales(rule);
  }
  static bool draw(RandomLayer& /*layer*/) { return true; }
};

}  // namespace packsim
