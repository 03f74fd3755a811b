// A transposed convolution of [N,C,H,W] feature maps, with ONNX's weights [C, filters/groups, R,
// S].
//
// Outputs that lie a stride apart meet the same kernel elements. So each such phase of the output
// is a plain convolution with those elements alone, and no inserted zero is multiplied. A last step
// interleaves the phases.
#pragma once

#include "models/ops/common/operator.h"
#include "models/ops/common/window.h"

namespace packsim {

struct ConvTranspose {
  static constexpr std::string_view kName = "conv_transpose";
  static constexpr int kInputs = 1;

  Index filters = 1;
  Index groups = 1;
  Window window;         // its padding is what is cut from the output's edges
  Shape output_padding;  // [height, width]: what is added at its ends

  LayerKeys keys(StepSettings& s);
  OperandId add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                      const StepSettings& settings) const;
  bool draw(RandomLayer& layer);
};

// Its inputs are the phases, row by row. Output (y, x) is that of phase (y mod rows, x mod columns)
// at (y / rows, x / columns), after the rows and columns that the phase skips.
struct Interleave : TakesWide {
  static constexpr std::string_view kName = "interleave";
  static constexpr Storage kStorage = Storage::maps;

  std::array<Shape, 2> skipped;  // by axis, for each of its phases
  std::array<Index, 2> size{};

  Shape shape(const InputShapes& inputs) const {
    return {inputs[0][0], inputs[0][1], size[0], size[1]};
  }
  static Work work(const InputShapes& /*inputs*/, const Shape& output) {
    return {.elements_read = element_count(output)};
  }
  static ScaledOutput scales(ScaleRule& rule);
};

}  // namespace packsim
