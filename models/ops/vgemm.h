// Matrix products of different sizes. Each operand is flat: its row-major matrices, end to end.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

struct Vgemm {
  static constexpr std::string_view kName = "vgemm";
  static constexpr int kInputs = 2;
  static constexpr Storage kStorage = Storage::row_major;

  std::vector<std::array<Index, 3>> sizes;  // M, K, N

  LayerKeys keys(StepSettings& s);
  KnownInputs known_inputs() const;
  Shape shape(const InputShapes& inputs) const;
  Work work(const InputShapes& inputs, const Shape& output) const;
  ScaledOutput scales(ScaleRule& rule) const;
  bool draw(RandomLayer& layer);

  // The elements of all first operands, of all second operands and of all results.
  std::array<Index, 3> flat_sizes() const;
};

}  // namespace packsim
