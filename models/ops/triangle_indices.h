// The rows, and then the columns, of a triangle's elements: NumPy's triu_indices and tril_indices.
#pragma once

#include "models/ops/common/triangular.h"

namespace packsim {

struct TriangleIndices {
  static constexpr int kInputs = 0;
  static constexpr Storage kStorage = Storage::row_major;
  static constexpr Index kSquare = -1;

  Diagonal diagonal;
  Index rows = 0;
  Index columns = kSquare;
  Type type = Type::int64;

  LayerKeys keys(StepSettings& s);
  // The only shape that may be empty.
  Shape shape(const InputShapes& inputs) const;
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  ScaledOutput scales(ScaleRule& /*rule*/) const { return {.quantization = {.type = type}}; }
  bool draw(RandomLayer& layer);

  Triangle triangle() const { return {rows, columns == kSquare ? rows : columns, diagonal}; }
};

struct TriuIndices : TriangleIndices {
  static constexpr std::string_view kName = "triu_indices";
  TriuIndices() { diagonal.side = Side::upper; }
};

struct TrilIndices : TriangleIndices {
  static constexpr std::string_view kName = "tril_indices";
  TrilIndices() { diagonal.side = Side::lower; }
};

}  // namespace packsim
