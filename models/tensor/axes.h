// NumPy's rules for axes. What breaks them throws a KeyError.
#pragma once

#include "models/tensor/shape.h"

namespace packsim {

// In [0, rank), given an axis that counts from the end if it is negative.
std::size_t resolve_axis(Index axis, std::size_t rank);
// The shape that both are stretched to in an elementwise operation.
Shape broadcast(const Shape& a, const Shape& b);

}  // namespace packsim
