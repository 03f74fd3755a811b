// Between channels and square blocks of positions, as ONNX's DepthToSpace and SpaceToDepth.
#pragma once

#include "models/ops/common/movement.h"

namespace packsim {

struct PixelShuffle : Movement {
  static constexpr Storage kStorage = Storage::row_major;

  Index block = 1;
  // A deep channel is (channel, row, column) of a block: ONNX's CRD, and PyTorch's order. Otherwise
  // it is (row, column, channel).
  bool channel_first = false;

  LayerKeys keys(StepSettings& s);
};

struct DepthToSpace : PixelShuffle {
  static constexpr std::string_view kName = "depth_to_space";

  Shape shape(const InputShapes& inputs) const;
  bool draw(RandomLayer& layer);
};

struct SpaceToDepth : PixelShuffle {
  static constexpr std::string_view kName = "space_to_depth";

  Shape shape(const InputShapes& inputs) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
