// What the mask of a Product means to the kernels that multiply it.
#pragma once

#include <algorithm>

#include "sim/program/actions.h"

namespace packsim {

// How many channels the tile of these positions and filters must go through, given the mask.
inline Index needed_channels(const Product& p, Range positions, Range filters) {
  if (!p.mask) return p.windows.channels;
  const Range held = p.triangle().columns_of(positions);
  if (p.mask->axis == Axis::channels) return held.end();
  return held.within(filters).count > 0 ? p.windows.channels : 0;
}

// Gives the inputs outside a mask over the channels the value that stands for 0.
template <class Element>
void mask_inputs(const Product& p, Element* points, Index width, Element zero) {
  if (!p.mask || p.mask->axis != Axis::channels) return;
  const Windows& w = p.windows;
  for (Index position = 0; position < w.positions(); ++position) {
    const Range held = p.triangle().columns_of({position, 1});
    Element* point = points + w.columns.source(position, 0) * width;
    std::fill(point, point + held.first, zero);
    std::fill(point + held.end(), point + w.channels, zero);
  }
}

}  // namespace packsim
