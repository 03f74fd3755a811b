// A 2-D convolution of [N,C,H,W] feature maps, with weights [filters, C/groups, R, S].
#pragma once

#include "models/ops/common/operator.h"
#include "models/ops/common/window.h"

namespace packsim {

struct Conv {
  static constexpr std::string_view kName = "conv";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  Index filters = 1;
  Index groups = 1;
  Window window;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
