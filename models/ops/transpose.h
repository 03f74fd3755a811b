// Its input with the axes in another order. As ONNX's Transpose.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Transpose : TakesWide {
  static constexpr std::string_view kName = "transpose";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  Shape axes;  // each from the end if negative; all reversed if there are none

  LayerKeys keys(StepSettings& /*s*/) { return {axes_key(axes)}; }
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep(rule.input().expected); }
  bool draw(RandomLayer& layer);

  // The input axis that each output axis takes.
  Shape permutation(std::size_t rank) const;
};

}  // namespace packsim
