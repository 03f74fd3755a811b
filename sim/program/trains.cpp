#include "sim/program/trains.h"

#include <numeric>

#include "sim/arch/core_shape.h"
#include "sim/arch/transposer_shape.h"

namespace packsim {
namespace {

using Axes = std::array<Piece::Axis, Piece::kAxes>;

// How much of each axis a full piece takes.
struct Portions {
  std::array<Index, Piece::kAxes> counts{};
  int bridged = 0;  // as a Piece's
};

Portions portions_of(const Piece& whole, Index tile, Bytes gap) {
  // The near side's consecutive axis gets a tile's rows before any other takes its share.
  int turned = whole.rank - 1;
  while (turned > 0 && whole.axes[turned].near_stride != 1) --turned;
  const Index tile_rows = turned > 0 ? std::min(tile, whole.axes[turned].count) : 1;

  Portions portions;
  Index room = kPieceBytes / tile_rows;  // for so many times `size`
  Bytes size = 1;                        // that the axes so far are given in staging
  Bytes run = 1;                         // that they cover, while they are one run; then 0
  for (int axis = 0; axis < whole.rank; ++axis) {
    const auto [count, stride, near_stride] = whole.axes[axis];
    const Bytes padded = std::max(stride, size);
    if (run > 0 && stride >= run && stride <= run + gap &&
        (padded == size || 2 * padded <= room * size)) {
      room = room * size / padded;
      size = padded;
      run += (count - 1) * stride;
      portions.bridged = axis + 1;
    } else {
      run = 0;
    }
    const Index grain = axis == turned ? tile_rows : 1;
    const Index portion = portions.counts[axis] = std::min(count, room * grain);
    room = portion == count ? room * grain / count : 1;
    size *= portion;
    if (portion < count) run = 0;
  }
  return portions;
}

// The loops beyond a train's own are unrolled.
void add_trains(Piece first, std::span<const Piece::Axis> loops, std::vector<Train>& trains) {
  const auto too_long = std::ranges::find_if(
      loops, [](const Piece::Axis& loop) { return loop.count > Train::kLongestLoop; });
  if (too_long == loops.end() && loops.size() <= Train::kLoops) {
    std::ranges::copy(loops, trains.emplace_back(Train{first}).loops.begin());
    return;
  }
  Axes fewer{};
  std::ranges::copy(loops, fewer.begin());
  const std::size_t cut = too_long != loops.end() ? too_long - loops.begin() : loops.size() - 1;
  const Index part = too_long != loops.end() ? Train::kLongestLoop : 1;
  for (Index done = 0; done < loops[cut].count; done += part) {
    fewer[cut].count = std::min(part, loops[cut].count - done);
    add_trains(first, std::span(fewer).first(loops.size() - (part == 1 ? 1 : 0)), trains);
    first.far += part * loops[cut].far_stride;
    first.near += part * loops[cut].near_stride;
  }
}

// One kind of piece: along the axes in `ragged`, the last and shorter one.
void add_kind(const Piece& whole, const Portions& portions, unsigned ragged,
              std::vector<Train>& trains) {
  Piece first{.far = whole.far, .near = whole.near};
  Axes loops{};
  std::size_t depth = 0;
  for (int axis = 0; axis < whole.rank; ++axis) {
    Piece::Axis part = whole.axes[axis];
    const Index portion = portions.counts[axis];
    const Index full = part.count / portion;
    if ((ragged >> axis & 1) != 0) {
      first.far += full * portion * part.far_stride;
      first.near += full * portion * part.near_stride;
      part.count %= portion;
    } else {
      if (full > 1) loops[depth++] = {full, portion * part.far_stride, portion * part.near_stride};
      part.count = portion;
    }
    if (axis == 0 || part.count > 1) first.axes[first.rank++] = part;
    if (axis < portions.bridged) first.bridged = first.rank;
  }
  add_trains(first, std::span(loops).first(depth), trains);
}

void add_pattern(const Piece& whole, Index tile, Bytes gap, std::vector<Train>& trains) {
  const Portions portions = portions_of(whole, tile, gap);
  unsigned uneven = 0;
  for (int axis = 0; axis < whole.rank; ++axis)
    uneven |= (whole.axes[axis].count % portions.counts[axis] != 0 ? 1U : 0U) << axis;
  // Every subset of those axes, from the empty one on.
  unsigned ragged = 0;
  do {
    add_kind(whole, portions, ragged, trains);
    ragged = (ragged - uneven) & uneven;
  } while (ragged != 0);
}

// Makes `next` one more step of a loop of `train`, if it is that train's twin in the right place.
bool couple(Train& train, const Train& next) {
  const auto free = std::ranges::find(next.loops, 1, &Piece::Axis::count) - next.loops.begin();
  if (free == Train::kLoops || train.first.axes != next.first.axes ||
      train.first.bridged != next.first.bridged)
    return false;
  for (int loop = 0; loop < Train::kLoops; ++loop) {
    if (loop != free && train.loops[loop] != next.loops[loop]) return false;
  }
  Piece::Axis& loop = train.loops[free];
  const Bytes far = next.first.far - train.first.far;
  const Bytes near = next.first.near - train.first.near;
  if (loop.count == 1 && far > 0 && near > 0) loop = {1, far, near};
  if (far != loop.count * loop.far_stride || near != loop.count * loop.near_stride ||
      loop.count == Train::kLongestLoop)
    return false;
  ++loop.count;
  return true;
}

// Neighbouring storage blocks give equal trains, with a few of other kinds between them.
void couple_all(std::vector<Train>& trains) {
  constexpr std::size_t kLookBack = 16;
  std::size_t kept = 0;
  for (const Train& next : trains) {
    bool coupled = false;
    for (std::size_t back = 1; back <= std::min(kept, kLookBack) && !coupled; ++back)
      coupled = couple(trains[kept - back], next);
    if (!coupled) trains[kept++] = next;
  }
  trains.resize(kept);
}

}  // namespace

Piece Train::piece(Index number) const {
  Piece moved = first;
  for (const Piece::Axis& loop : loops) {
    if (number == 0) break;
    moved.far += number % loop.count * loop.far_stride;
    moved.near += number % loop.count * loop.near_stride;
    number /= loop.count;
  }
  return moved;
}

Train Train::reversed() const {
  Train other{first.reversed(), loops};
  for (Piece::Axis& loop : other.loops) std::swap(loop.far_stride, loop.near_stride);
  return other;
}

Bytes Train::far_span() const {
  Bytes span = first.far_span();
  for (const Piece::Axis& loop : loops) span += (loop.count - 1) * loop.far_stride;
  return span;
}

Bytes Train::far_steps() const {
  return std::gcd(std::gcd(loops[0].far_stride, loops[1].far_stride), loops[2].far_stride);
}

std::vector<Train> trains_of(const Piece& pattern, Index tile, Bytes gap) {
  std::vector<Train> trains;
  add_pattern(pattern, tile, gap, trains);
  return trains;
}

// A run costs a cycle of the bus however short it is. So a load also fetches a gap that is shorter
// than a beat, and than the device's burst, and the transposer leaves it out.
std::vector<Train> trains_of(const Config& config, const Transfer& transfer) {
  const bool bridges = config.has_macros() && config.dram.has_device() &&
                       transfer.route == Transfer::Route::load && !transfer.shared_offset;
  const Bytes gap =
      bridges ? std::min(bus_shape(config).bytes, config.dram.device.burst_bytes()) - 1 : 0;
  const Index tile = config.has_macros() ? transposer_shape(config).tile_side() : 1;

  std::vector<Train> trains;
  for (const Piece& pattern : patterns(transfer.view, transfer.box, transfer.block.address,
                                       transfer.block_strides(), transfer.plane))
    add_pattern(pattern, tile, gap, trains);
  for (std::size_t before = 0; trains.size() > 1 && trains.size() != before;) {
    before = trains.size();
    couple_all(trains);
  }
  return trains;
}

}  // namespace packsim
