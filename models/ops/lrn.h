// The local response norm of [N,C,H,W] feature maps, as ONNX's LRN.
#pragma once

#include "models/ops/common/operator.h"
#include "models/tensor/logarithm.h"

namespace packsim {

struct Lrn {
  static constexpr std::string_view kName = "lrn";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  Index size = 1;  // the channels in a window
  double alpha = 1e-4;
  double beta = 0.75;
  double bias = 1;

  LayerKeys keys(StepSettings& s);
  static Shape shape(const InputShapes& inputs);
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);

  // Of the window, those before its own channel.
  Index before() const { return (size - 1) / 2; }
  ResponseDamping damping(double input_scale, double output_scale) const {
    return {alpha / to_real(size), beta, bias, input_scale, output_scale};
  }
};

}  // namespace packsim
