// Sums of products. Operands are first copied so that the axis summed over comes last, which lets
// the compiler vectorise the one plain loop in `dot`.
#pragma once

#include "models/golden/operations.h"

namespace packsim::golden {

// Elements less their zero point.
using Centred = std::vector<std::int16_t>;

// The same of a product's first input, which may be int16.
using WideCentred = std::vector<std::int32_t>;

template <class Elements = Centred>
Elements centred(const Argument& x) {
  Elements copy(x.values.size());
  for (Index i = 0; i < std::ssize(copy); ++i)
    copy[i] = static_cast<typename Elements::value_type>(x[i]);
  return copy;
}
// [outer, middle, inner] as [outer, inner, middle].
template <class Elements = Centred>
Elements swap_last_axes(const Argument& x, Index middle, Index inner) {
  Elements copy(x.values.size());
  for (Index base = 0; base < std::ssize(copy); base += middle * inner) {
    for (Index i = 0; i < inner; ++i) {
      for (Index m = 0; m < middle; ++m) {
        copy[base + i * middle + m] =
            static_cast<typename Elements::value_type>(x[base + m * inner + i]);
      }
    }
  }
  return copy;
}

// Modulo 2^32.
std::uint32_t dot(const std::int16_t* a, const std::int16_t* b, Index count);
// Exact.
std::int64_t dot(const std::int32_t* a, const std::int16_t* b, Index count);

}  // namespace packsim::golden
