// One result for all the elements along some axes, as ONNX's Reduce operators, ArgMax and ArgMin.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Reduce : TakesWide {
  enum class Kind { sum, mean, max, min, l1, l2, sum_square };
  static constexpr std::array<std::string_view, 7> kKinds{"sum", "mean", "max",       "min",
                                                          "l1",  "l2",   "sum_square"};
  // The root of an L2 norm has so many bits after the point.
  static constexpr int kRootBits = 8;

  static constexpr std::string_view kName = "reduce";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  Kind kind = Kind::sum;
  Shape axes;  // all if there are none
  bool keep_axes = true;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);

  std::vector<bool> reduced(std::size_t rank) const;
  // The real value of one LSB of what the elements of a row come to.
  double unit(double input_scale, Index row_length) const;
};

struct ArgExtreme : TakesWide {
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::row_major;

  Index axis = 0;
  bool keep_axes = true;
  bool last_of_equals = false;
  Type type = Type::int64;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const {
    return Reduce{.axes = {axis}, .keep_axes = keep_axes}.shape(inputs);
  }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  ScaledOutput scales(ScaleRule& /*rule*/) const { return {.quantization = {.type = type}}; }
  bool draw(RandomLayer& layer) {
    axis = layer.random.between(0, std::ssize(layer.previous) - 1);
    return true;
  }
};

struct ArgMax : ArgExtreme {
  static constexpr std::string_view kName = "argmax";
};

struct ArgMin : ArgExtreme {
  static constexpr std::string_view kName = "argmin";
};

}  // namespace packsim
