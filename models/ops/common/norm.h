// What the norms share.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

// Of a row once it is normalised.
inline constexpr Statistics kNormalised{.variance = 1, .spatial = 1};

// The input's shape. Throws a KeyError if its rows are too long for their moments to be exact.
Shape normalised_shape(const Shape& input);
// With `affine` the normalised rows are multiplied by so many weights, and get any bias. Without it
// there may be neither.
ScaledOutput normalised_scales(ScaleRule& rule, const Statistics& normalised, bool affine,
                               Index parameters);

}  // namespace packsim
