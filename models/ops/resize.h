// [N,C,H,W] feature maps at another height and width, as ONNX's Resize.
#pragma once

#include "models/ops/common/operator.h"
#include "models/tensor/sampling.h"

namespace packsim {

struct Resize {
  enum class Coordinates {
    half_pixel,
    half_pixel_symmetric,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    tf_half_pixel_for_nn
  };
  static constexpr std::array<std::string_view, 6> kCoordinateNames{
      "half_pixel",    "half_pixel_symmetric", "pytorch_half_pixel",
      "align_corners", "asymmetric",           "tf_half_pixel_for_nn"};
  enum class Rounding { round_prefer_floor, round_prefer_ceil, floor, ceil };
  static constexpr std::array<std::string_view, 4> kRoundingNames{
      "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"};

  static constexpr std::string_view kName = "resize";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;

  // Each is [height, width], and either follows from the other if it is empty.
  Shape sizes;
  std::vector<double> factors;
  bool linear = false;
  Coordinates coordinates = Coordinates::half_pixel;
  Rounding rounding = Rounding::round_prefer_floor;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  // Without an `output`, the input's.
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);

  // Of the rows, and of the columns.
  std::array<Sampling, 2> samplings(const Shape& input, const Shape& output) const;
};

}  // namespace packsim
