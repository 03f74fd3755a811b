// What the kernels of a direct Product share. Each copies the inputs of a group to points of equal
// width, and then keeps a tile of positions and filters in registers while it runs through them.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/datapath/kernels.h"

namespace packsim {

inline Index points_of(const Windows& w) { return w.images * w.rows.input * w.columns.input; }

// [tile][tap][position in the tile]: where the point that the tap meets begins, if points are
// `width` apart. Padding, and the positions that fill up the last tile, get the point after the
// last. The table lasts until the next call.
const Index* locate_points(const Windows& windows, Index tile, Index width);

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

// vnni_kernel.cpp; only for a host with those instructions.
void multiply_by_vnni(const Product& p, Buffers& buffers);

}  // namespace packsim
