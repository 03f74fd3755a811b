// A part of its input, as ONNX's Slice.
#pragma once

#include "models/ops/common/movement.h"
#include "models/tensor/axes.h"

namespace packsim {

struct Slice : Movement {
  static constexpr std::string_view kName = "slice";
  static constexpr Storage kStorage = Storage::maps;

  Shape starts;
  Shape ends;
  Shape axes;   // the first ones if there are none
  Shape steps;  // 1 if there are none

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  bool draw(RandomLayer& layer);

  // For every axis of the input.
  std::vector<AxisCut> cuts(const Shape& input) const;
  RunsByAxis runs(const Shape& input) const;
  // Where the part begins, if its elements follow each other in the input.
  std::optional<Index> view_offset(const Shape& input) const;
};

}  // namespace packsim
