#include "models/tensor/axes.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

std::size_t resolve_axis(Index axis, std::size_t rank) {
  const auto axes = static_cast<Index>(rank);
  if (axis < -axes || axis >= axes) {
    throw KeyError("axis",
                   fmt::format("the input has no axis {}; use {} to {}", axis, -axes, axes - 1));
  }
  return axis < 0 ? axis + axes : axis;
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape both = with_rank(a, b.size());
  const Shape other = with_rank(b, a.size());
  for (std::size_t axis = 0; axis < both.size(); ++axis) {
    if (both[axis] == 1) both[axis] = other[axis];
    if (other[axis] != 1 && other[axis] != both[axis]) {
      throw KeyError("input", fmt::format("{} and {} do not broadcast; from the last axis on, "
                                          "sizes must be equal or 1",
                                          to_text(a), to_text(b)));
    }
  }
  return both;
}

}  // namespace packsim
