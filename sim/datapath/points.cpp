#include "sim/datapath/points.h"

#include <algorithm>
#include <list>
#include <vector>

namespace packsim {
namespace {

// A layer's blocks come in a few sizes, over and over.
constexpr std::size_t kTablesKept = 8;
// Only very large kernels need several bands.
constexpr Index kOffsetsInABand = 1 << 18;

struct Table {
  Windows windows;
  Index tile = 0;
  Index width = 0;
  Range band;
  std::vector<Index> offsets;
};

std::vector<Index> offsets_of(const Windows w, Index tile, Index width, Range band) {
  std::vector<Index> offsets(round_up(band.count, tile) * w.taps(), points_of(w) * width);
  for (Index i = 0; i < band.count; ++i) {
    const Index line = (band.first + i) / w.columns.output;
    const Index x = (band.first + i) % w.columns.output;
    const Index image = line / w.rows.output;
    const Index y = line % w.rows.output;
    Index slot = i / tile * tile * w.taps() + i % tile;
    for (Index r = 0; r < w.rows.kernel; ++r) {
      for (Index s = 0; s < w.columns.kernel; ++s, slot += tile) {
        if (const Index point = point_of(w, image, y, x, r, s); point >= 0)
          offsets[slot] = point * width;
      }
    }
  }
  return offsets;
}

}  // namespace

void Points::locate(Index position) {
  const Index size = round_up(ceil_div(kOffsetsInABand, taps_), tile_);
  band_ = block_of(position / size, size, windows_.positions());
  static thread_local std::list<Table> tables;
  auto table = std::ranges::find_if(tables, [&](const Table& t) {
    return t.width == width_ && t.tile == tile_ && t.band == band_ && t.windows == windows_;
  });
  if (table == tables.end()) {
    if (tables.size() == kTablesKept) tables.pop_back();
    tables.push_front({windows_, tile_, width_, band_, offsets_of(windows_, tile_, width_, band_)});
    table = tables.begin();
  }
  offsets_ = table->offsets.data();
}

}  // namespace packsim
