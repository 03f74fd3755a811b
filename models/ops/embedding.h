// The rows of a table at a list of indices, brought to the output's scale. Each row may have a
// scale of its own.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Embedding {
  static constexpr std::string_view kName = "embedding";
  static constexpr int kInputs = 0;
  static constexpr Storage kStorage = Storage::row_major;

  Shape indices;
  Index vocabulary = 1;
  Index features = 1;
  bool generated_indices = false;  // by a layer, from the seed

  LayerKeys keys(StepSettings& s);
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);
};

}  // namespace packsim
