// The entries of its input at these indices along one axis, as ONNX's Gather with a constant list.
#pragma once

#include "models/ops/common/movement.h"

namespace packsim {

struct Gather : Movement {
  static constexpr std::string_view kName = "gather";
  static constexpr Storage kStorage = Storage::maps;

  Shape indices;  // from the end if negative
  Index axis = 0;

  LayerKeys keys(StepSettings& /*s*/) {
    return {{"indices", key::Wholes{&indices, -kLongestAxis, kLongestAxis}, Presence::required},
            axis_key(axis)};
  }
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  bool draw(RandomLayer& layer);

  RunsByAxis runs(const Shape& input) const;
};

}  // namespace packsim
