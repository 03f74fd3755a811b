// What the norms share.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

// Of rows of this length, which are refused if their moments could not be exact. With `affine` they
// are multiplied by so many weights, and get any bias. Without it there may be neither.
ScaledOutput normalised_scales(ScaleRule& rule, Index length, bool affine, Index parameters);

}  // namespace packsim
