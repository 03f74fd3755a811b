#include "sim/datapath/dense_product.h"

#include <list>

namespace packsim {
namespace {

// A layer's blocks come in a few sizes, over and over.
constexpr std::size_t kTablesKept = 8;

struct Table {
  Windows windows;
  Index tile = 0;
  Index width = 0;
  std::vector<Index> offsets;
};

std::vector<Index> offsets_of(const Windows w, Index tile, Index width) {
  std::vector<Index> offsets(round_up(w.positions(), tile) * w.taps(), points_of(w) * width);
  Index first = 0;
  Index place = 0;
  for_each_position(w, [&](Index image, Index y, Index x) {
    Index slot = first + place;
    for (Index r = 0; r < w.rows.kernel; ++r) {
      for (Index s = 0; s < w.columns.kernel; ++s, slot += tile) {
        if (const Index point = point_of(w, image, y, x, r, s); point >= 0)
          offsets[slot] = point * width;
      }
    }
    if (++place < tile) return;
    place = 0;
    first += tile * w.taps();
  });
  return offsets;
}

}  // namespace

const Index* locate_points(const Windows& windows, Index tile, Index width) {
  static thread_local std::list<Table> tables;
  for (const Table& table : tables) {
    if (table.width == width && table.tile == tile && table.windows == windows)
      return table.offsets.data();
  }
  if (tables.size() == kTablesKept) tables.pop_back();
  tables.push_front({windows, tile, width, offsets_of(windows, tile, width)});
  return tables.front().offsets.data();
}

}  // namespace packsim
