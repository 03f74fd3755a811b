#include "models/tensor/axes.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

#include <algorithm>

namespace packsim {

std::size_t resolve_axis(Index axis, std::size_t rank) {
  const auto axes = static_cast<Index>(rank);
  if (axis < -axes || axis >= axes) {
    throw KeyError("axis",
                   fmt::format("the input has no axis {}; use {} to {}", axis, -axes, axes - 1));
  }
  return axis < 0 ? axis + axes : axis;
}

std::vector<bool> named_axes(const Shape& axes, std::size_t rank) {
  std::vector<bool> named(rank);
  for (const Index axis : axes) {
    if (named[resolve_axis(axis, rank)])
      throw KeyError("axes", fmt::format("{} has an axis twice; name each once", to_text(axes)));
    named[resolve_axis(axis, rank)] = true;
  }
  return named;
}

AxisCut cut_axis(Index size, Index start, Index end, Index step) {
  const Index back = step < 0 ? 1 : 0;
  start = std::clamp(start < 0 ? start + size : start, Index{0}, std::max<Index>(size - back, 0));
  end = std::clamp(end < 0 ? end + size : end, -back, size - back);
  const Index distance = std::max<Index>(step > 0 ? end - start : start - end, 0);
  const Index count = size == 0 ? 0 : ceil_div(distance, std::abs(step));
  return {start, count, count > 1 ? step : 1};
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
