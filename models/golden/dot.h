// Sums of products. Operands are first copied so that the axis summed over comes last, which lets
// the compiler vectorise plain loops.
#pragma once

#include "models/golden/operations.h"

namespace packsim::golden {

// Elements less their zero point.
using Centred = std::vector<std::int16_t>;

// The same of a product's first input, which may be int16.
using WideCentred = std::vector<std::int32_t>;

// Of these two kinds.
template <class Elements = Centred>
Elements centred(const Argument& x);

// [outer, middle, inner] as [outer, inner, middle].
template <class Elements = Centred>
Elements swap_last_axes(const Argument& x, Index middle, Index inner) {
  auto elements = centred<Elements>(x);
  if (middle == 1 || inner == 1) return elements;
  Elements plane(middle * inner);
  for (auto first = elements.begin(); first != elements.end(); first += middle * inner) {
    std::copy_n(first, middle * inner, plane.begin());
    for (Index i = 0; i < inner; ++i) {
      for (Index m = 0; m < middle; ++m) first[i * middle + m] = plane[m * inner + i];
    }
  }
  return elements;
}

// Modulo 2^32.
std::uint32_t dot(const std::int16_t* a, const std::int16_t* b, Index count);
// Exact.
std::int64_t dot(const std::int32_t* a, const std::int16_t* b, Index count);

// Rows of one length, which follow each other.
template <class Element>
struct Rows {
  const Element* first;
  Index count;
};
template <class Element>
Rows(const Element*, Index) -> Rows<Element>;

// The dot of each row of `a` with each row of `b`, as [a's row][b's row].
std::vector<std::uint32_t> dots(Rows<std::int16_t> a, Rows<std::int16_t> b, Index length);
std::vector<std::int64_t> dots(Rows<std::int32_t> a, Rows<std::int16_t> b, Index length);

}  // namespace packsim::golden
