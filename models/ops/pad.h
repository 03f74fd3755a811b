// Its input with more elements at the ends of its axes, as ONNX's Pad.
#pragma once

#include "models/ops/common/movement.h"

namespace packsim {

struct Pad : Movement {
  enum class Mode { constant, edge, reflect, wrap };
  static constexpr std::array<std::string_view, 4> kModes{"constant", "edge", "reflect", "wrap"};
  static constexpr std::string_view kName = "pad";
  static constexpr Storage kStorage = Storage::maps;

  Shape pads;  // before each axis, and then after each
  Mode mode = Mode::constant;
  double value = 0;  // real

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  bool draw(RandomLayer& layer);

  RunsByAxis runs(const Shape& input) const;
  // The nearest to `value` that a tensor can hold.
  std::int32_t stored_value(const Quantization& q) const;
};

}  // namespace packsim
