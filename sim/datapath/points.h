// A point is the channels of one place in a block of inputs. Here is how the kernels find those of
// each window.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/datapath/kernels.h"

namespace packsim {

inline Index points_of(const Windows& w) { return w.images * w.rows.input * w.columns.input; }

// The index of the point in the block that a window's tap meets, or -1 for padding.
inline Index point_of(const Windows& w, Index image, Index y, Index x, Index tap_y, Index tap_x) {
  const Index row = w.rows.source(y, tap_y);
  const Index column = w.columns.source(x, tap_x);
  if (!w.rows.holds(row) || !w.columns.holds(column)) return -1;
  return (image * w.rows.input + row) * w.columns.input + column;
}

// Calls visit(image, y, x) for each output position, in order.
template <class Visit>
[[gnu::always_inline]] inline void for_each_position(const Windows& w, Visit visit) {
  for (Index image = 0; image < w.images; ++image) {
    for (Index y = 0; y < w.rows.output; ++y) {
      for (Index x = 0; x < w.columns.output; ++x) visit(image, y, x);
    }
  }
}

// Where the point that each tap meets begins, if points are `width` apart. Padding, and the
// positions that fill up the last tile, get the point after the last. Use one of these at a time.
class Points {
 public:
  Points(const Windows& windows, Index tile, Index width)
      : windows_(windows), taps_(windows.taps()), tile_(tile), width_(width) {}

  Index padding() const { return points_of(windows_) * width_; }
  // [tap][position in the tile], for the tile that begins at this position; good until the next
  // call.
  const Index* of_tile(Index position) {
    if (!band_.holds(position)) locate(position);
    return offsets_ + (position - band_.first) * taps_;
  }

 private:
  void locate(Index position);

  const Windows& windows_;
  Index taps_;
  Index tile_;
  Index width_;
  Range band_;  // of positions
  const Index* offsets_ = nullptr;
};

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
