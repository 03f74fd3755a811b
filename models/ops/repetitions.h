// Its input several times over, as ONNX's Expand and Tile.
#pragma once

#include "models/ops/common/movement.h"

namespace packsim {

struct Expand : Movement {
  static constexpr std::string_view kName = "expand";
  static constexpr Storage kStorage = Storage::maps;

  Shape sizes;  // that the input is broadcast with

  LayerKeys keys(StepSettings& /*s*/) {
    return {{"shape", key::Wholes{&sizes, 1, kLongestAxis}, Presence::required}};
  }
  Shape shape(const InputShapes& inputs) const;
  bool draw(RandomLayer& layer);
};

struct Tile : Movement {
  static constexpr std::string_view kName = "tile";
  static constexpr Storage kStorage = Storage::row_major;

  Shape repeats;  // of each axis

  LayerKeys keys(StepSettings& /*s*/) {
    return {{"repeats", key::Wholes{&repeats, 1, kLongestAxis}, Presence::required}};
  }
  Shape shape(const InputShapes& inputs) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
