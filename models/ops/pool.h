// The maximum or the mean of each window of [N,C,H,W] feature maps.
#pragma once

#include "models/ops/common/operator.h"
#include "models/ops/common/window.h"

namespace packsim {

struct Pool {
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  Window window;
  bool count_padding = false;  // in a mean's divisor

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  bool draw(RandomLayer& layer);

 protected:
  // The elements of an average window that are no padding.
  double mean_window(const Shape& input) const;
};

struct MaxPool : Pool {
  static constexpr std::string_view kName = "maxpool";
  ScaledOutput scales(ScaleRule& rule) const;
};

struct AvgPool : Pool {
  static constexpr std::string_view kName = "avgpool";
  ScaledOutput scales(ScaleRule& rule) const;
};

}  // namespace packsim
