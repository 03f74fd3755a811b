#include "models/ops/triangle_indices.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys TriangleIndices::keys(StepSettings& /*s*/) {
  return {{"rows", key::Whole{&rows, 0, Triangle::kLongestSide}, Presence::required},
          {"cols", key::Whole{&columns, 0, Triangle::kLongestSide}},
          offset_key(diagonal.offset),
          {"output", key::IndexOutput{&type}}};
}

Shape TriangleIndices::shape(const InputShapes& /*inputs*/) const {
  const Wide count = triangle().count();
  if (const Wide last = count - 1; type == Type::int32 && last >= 0) {
    const auto [row, column] = triangle().at(last);
    if (std::max<Wide>({row, column, last}) > INT32_MAX) {
      throw KeyError("output",
                     fmt::format("element {} is ({}, {}), which overflows int32; use int64", last,
                                 row, column));
    }
  }
  if (count > kMostElements / 2) {
    throw KeyError("rows", "the triangle has more than 2^39 elements; make it smaller");
  }
  return {2, static_cast<Index>(count)};
}

bool TriangleIndices::draw(RandomLayer& layer) {
  rows = layer.random.between(0, 70);
  if (layer.random.chance(80)) columns = layer.random.between(0, 70);
  diagonal.offset = layer.random.between(-40, 40);
  layer.inputs.clear();
  return true;
}

}  // namespace packsim
