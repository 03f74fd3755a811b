// The rows of the last axis times weights [features, K].
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Linear {
  static constexpr std::string_view kName = "linear";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;
  static constexpr bool kTakesInt16First = true;

  Index features = 1;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
