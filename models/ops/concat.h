// Its inputs one after another along an axis, each brought to the output's scale.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Concat : TakesWide {
  static constexpr std::string_view kName = "concat";
  static constexpr int kInputs = kAnyNumber;
  static constexpr Storage kStorage = Storage::maps;

  Index axis = 1;  // from the end if negative

  LayerKeys keys(StepSettings& s) { return {axis_key(axis), activation_key(s), output_key(s)}; }
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  // Inputs of one type and zero point pass on the coarsest of their scales.
  static ScaledOutput scales(ScaleRule& rule);
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
