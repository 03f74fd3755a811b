// Sums of products. Operands are first copied so that the axis summed over comes last, which lets
// the compiler vectorise the one plain loop in `dot`.
#pragma once

#include "models/golden/operations.h"

namespace packsim::golden {

// Elements less their zero point.
using Centred = std::vector<std::int16_t>;

Centred centred(const Argument& x);
// [outer, middle, inner] as [outer, inner, middle].
Centred swap_last_axes(const Argument& x, Index middle, Index inner);
// Modulo 2^32.
std::uint32_t dot(const std::int16_t* a, const std::int16_t* b, Index count);

}  // namespace packsim::golden
