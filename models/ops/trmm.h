// A matrix product whose first input is triangular.
#pragma once

#include "models/ops/common/triangular.h"

namespace packsim {

struct Trmm : Triangular {
  static constexpr std::string_view kName = "trmm";
  static constexpr int kInputs = 2;
  static constexpr Storage kStorage = Storage::row_major;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
