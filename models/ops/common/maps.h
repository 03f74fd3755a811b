// What the operators on feature maps refuse alike. Each check throws a KeyError.
#pragma once

#include "models/tensor/shape.h"

namespace packsim {

// That it is [N,C,H,W].
void check_is_maps(const Shape& input);
// That a convolution's groups divide its channels and its filters.
void check_groups_divide(Index groups, Index channels, Index filters);

}  // namespace packsim
