#include "models/golden/dot.h"

#include "models/tensor/cloned.h"

namespace packsim::golden {

Centred swap_last_axes(const Argument& x, Index middle, Index inner) {
  Centred copy(x.values.size());
  for (Index base = 0; base < std::ssize(copy); base += middle * inner) {
    for (Index i = 0; i < inner; ++i) {
      for (Index m = 0; m < middle; ++m) {
        copy[base + i * middle + m] = static_cast<std::int16_t>(x[base + m * inner + i]);
      }
    }
  }
  return copy;
}

Centred centred(const Argument& x) {
  Centred copy(x.values.size());
  for (Index i = 0; i < std::ssize(copy); ++i) copy[i] = static_cast<std::int16_t>(x[i]);
  return copy;
}

PACKSIM_CLONED std::uint32_t dot(const std::int16_t* a, const std::int16_t* b, Index count) {
  std::int32_t sum = 0;  // this file is built with -fwrapv
  for (Index i = 0; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

}  // namespace packsim::golden
