// NumPy's rules for axes. What breaks them throws a KeyError.
#pragma once

#include "models/tensor/shape.h"

namespace packsim {

// In [0, rank), given an axis that counts from the end if it is negative.
std::size_t resolve_axis(Index axis, std::size_t rank);
// Whether each of `rank` axes is among these. None may be there twice.
std::vector<bool> named_axes(const Shape& axes, std::size_t rank);

// Python's start:end:step along an axis of `size`, for a step that is not 0.
struct AxisCut {
  Index first = 0;
  Index count = 0;
  Index step = 1;
};
AxisCut cut_axis(Index size, Index start, Index end, Index step);

// The shape that both are stretched to in an elementwise operation.
Shape broadcast(const Shape& a, const Shape& b);

}  // namespace packsim
