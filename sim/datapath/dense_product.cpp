#include "sim/datapath/dense_product.h"

namespace packsim {

void locate_points(const Windows& windows, Index tile, Index width, std::vector<Index>& offsets) {
  const Windows w = windows;  // a copy, which the stores cannot alias
  offsets.assign(round_up(w.positions(), tile) * w.taps(), points_of(w) * width);
  Index* first = offsets.data();
  Index place = 0;
  for_each_position(w, [&](Index image, Index y, Index x) {
    Index* slot = first + place;
    for (Index r = 0; r < w.rows.kernel; ++r) {
      for (Index s = 0; s < w.columns.kernel; ++s, slot += tile) {
        if (const Index point = point_of(w, image, y, x, r, s); point >= 0) *slot = point * width;
      }
    }
    if (++place < tile) return;
    place = 0;
    first += tile * w.taps();
  });
}

}  // namespace packsim
