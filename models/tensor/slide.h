// A window sliding along one axis, as in a convolution or a pool.
#pragma once

#include <compare>

#include "models/tensor/units.h"

namespace packsim {

// Output o, kernel element k reads input o * stride + k * dilation - pad_before, which is padding
// when it falls outside [0, input).
struct Slide {
  Index input = 1;
  Index output = 1;
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Index pad_before = 0;
  Index pad_after = 0;

  constexpr Index source(Index o, Index k) const { return o * stride + k * dilation - pad_before; }
  constexpr bool holds(Index i) const { return i >= 0 && i < input; }
  auto operator<=>(const Slide&) const = default;
};

// The input elements that it meets at least once.
Index elements_read(const Slide& slide);

}  // namespace packsim
