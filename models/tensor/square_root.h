// The integer square root of a 128-bit number.
#pragma once

#include <cmath>

#include "models/tensor/units.h"

namespace packsim {

// Rounded down, for 0 <= n < 2^126. Newton's steps descend to it from any start above.
inline Wide square_root(Wide n) {
  Wide root = static_cast<Wide>(std::sqrt(static_cast<double>(n)) * (1 + 0x1p-40)) + 1;
  while (root * root > n) root = (root + n / root) / 2;
  return root;
}

}  // namespace packsim
