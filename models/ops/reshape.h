// Its input's elements, in their order, under another shape. As ONNX's Reshape.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Reshape : TakesWide {
  static constexpr std::string_view kName = "reshape";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::alias;

  Shape sizes;               // -1 takes the rest, and 0 copies the input's size
  OutputSpec reinterpreted;  // what the same stored values mean afterwards

  LayerKeys keys(StepSettings& /*s*/) {
    return {{"shape", key::Wholes{&sizes, -1, kLongestAxis}, Presence::required},
            {"reinterpret", key::Output{&reinterpreted}}};
  }
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
