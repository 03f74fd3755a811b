// Its input as a matrix, whose rows begin at `axis`. As ONNX's Flatten.
#pragma once

#include "models/ops/common/operator.h"
#include "models/tensor/axes.h"

namespace packsim {

struct Flatten : TakesWide {
  static constexpr std::string_view kName = "flatten";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::alias;

  Index axis = 1;  // from the end if negative; it may be one beyond the last

  LayerKeys keys(StepSettings& /*s*/) { return {axis_key(axis)}; }
  Shape shape(const InputShapes& inputs) const {
    const Shape& input = inputs[0];
    const auto split =
        axis == std::ssize(input) ? input.end() : input.begin() + resolve_axis(axis, input.size());
    return {element_count({input.begin(), split}), element_count({split, input.end()})};
  }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep(rule.input().expected); }
  bool draw(RandomLayer& layer) {
    axis = layer.random.between(-1, std::ssize(layer.previous));
    return true;
  }
};

}  // namespace packsim
