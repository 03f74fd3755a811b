// A point is the channels of one place in a block of inputs. Here is how the kernels find those of
// each window.
#pragma once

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

}  // namespace packsim
