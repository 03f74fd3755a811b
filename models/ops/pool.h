// The maximum or the mean of each window of [N,C,H,W] feature maps. As a layer it also takes
// [N,C,D,H,W].
#pragma once

#include "models/ops/common/operator.h"
#include "models/ops/common/window.h"

namespace packsim {

struct Pool {
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;
  static constexpr bool kTakesInt16First = true;

  Window window;
  bool count_padding = false;  // in a mean's divisor

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  bool draw(RandomLayer& layer);

 protected:
  // Of a layer that is `self` unless its input has a depth.
  template <class Self>
  OperandId add_pool(const Self& self, StepBuilder& builder, OperandId input,
                     const StepSettings& settings) const;
  // The elements of an average window that are no padding.
  double mean_window(const Shape& input) const;
};

struct MaxPool : Pool {
  static constexpr std::string_view kName = "maxpool";

  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  ScaledOutput scales(ScaleRule& rule) const;
};

struct AvgPool : Pool {
  static constexpr std::string_view kName = "avgpool";

  LayerKeys keys(StepSettings& s);
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  // Without an `output`, the input's.
  ScaledOutput scales(ScaleRule& rule) const;
};

// The step of either on [N,C,D,H,W].
struct VolumePool {
  static constexpr std::string_view kName = "volume_pool";
  static constexpr Storage kStorage = Storage::row_major;

  std::array<Slide, 3> slides;  // depth, rows, columns
  bool average = false;
  bool count_padding = false;

  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
};

}  // namespace packsim
