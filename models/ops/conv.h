// A 2-D convolution of [N,C,H,W] feature maps, with weights [filters, C/groups, R, S]. As a
// layer it also takes [N,C,D,H,W], with weights [filters, C/groups, depth, R, S].
#pragma once

#include "models/ops/common/operator.h"
#include "models/ops/common/window.h"

namespace packsim {

struct Conv {
  static constexpr std::string_view kName = "conv";
  static constexpr int kInputs = 1;
  static constexpr Storage kStorage = Storage::maps;
  static constexpr bool kTakesInt16First = true;

  Index filters = 1;
  Index groups = 1;
  Window window;
  // Of an image, if only so many positions count as MACs: in a part of a transposed convolution.
  std::optional<Index> counted_positions;

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);
};

// The first step of a 3-D convolution, which makes it a 2-D one. From [N,C,D,H,W] to
// [N * outputs, C * kernel, H, W]: each output plane is an image, with its planes of the input as
// channels.
struct DepthWindows {
  static constexpr std::string_view kName = "depth_windows";
  static constexpr Storage kStorage = Storage::row_major;

  Slide depth;

  Shape shape(const InputShapes& inputs) const {
    const Shape& in = inputs[0];
    return {in[0] * depth.output, in[1] * depth.kernel, in[3], in[4]};
  }
  Work work(const InputShapes& inputs, const Shape& output) const;
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep(rule.input().expected); }
};

}  // namespace packsim
