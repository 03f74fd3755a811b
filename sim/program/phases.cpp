#include "sim/program/phases.h"

#include <numeric>

#include "models/tensor/memo.h"
#include "models/tensor/range.h"
#include "sim/program/macros.h"

namespace packsim {
namespace {

// Beats that differ only in what cannot matter become equal.
Beats simplified(Beats b) {
  Beats::Slots& s = b.slots;
  // After this many packs the passes' slots repeat.
  const Index period = s.count / std::gcd(s.count, s.kernel_x * s.kernel_y);
  if (s.packs == 1) s.pack_step = 0;
  if (s.kernel_x == 1) s.x_step = 0;
  if (s.kernel_y == 1) s.y_step = 0;
  s.count = std::min(s.count, s.packs * s.kernel_x * s.kernel_y);
  s.packs = std::min(s.packs, period);
  const Bytes steps = b.granule | b.lanes.step | b.lanes.group_step | s.pack_step | b.macros.word;
  b.granule = steps & -steps;
  if (b.lanes.count == 1) b.lanes = {};
  return b;
}

class PhaseSearch {
 public:
  explicit PhaseSearch(const Beats& beats) : b_(beats) {}

  Phases fewest() {
    const Index lanes = b_.lanes.count;
    const Index slots = b_.slots.count;
    Phases best{1, 1, slots, lanes * slots};  // one run never collides
    // Each step goes to the most at once that makes one part more.
    const auto fewer = [](Index all, Index at_once) {
      return at_once == 1 ? 0 : ceil_div(all, ceil_div(all, at_once - 1));
    };
    for (Index l = lanes; l > 0; l = fewer(lanes, l)) {
      for (Index s = slots; s > 0; s = fewer(slots, s)) {
        const Cycles count = ceil_div(lanes, l) * ceil_div(slots, s);
        if (count >= best.count) break;
        if (!any_beat_collides(l, s)) best = {l, s, slots, count};
      }
    }
    return best;
  }

 private:
  Bytes lane_offset(Index lane) const {
    const Beats::Lanes& l = b_.lanes;
    if (l.per_group == 0) return lane * l.step;
    return lane / l.per_group * l.group_step + lane % l.per_group * l.step;
  }
  Bytes slot_offset(Index slot) const {
    const Beats::Slots& s = b_.slots;
    const Index line = slot / s.kernel_x;
    return line / s.kernel_y * s.pack_step + line % s.kernel_y * s.y_step +
           slot % s.kernel_x * s.x_step;
  }

  // Calls visit(part) for each part of each `whole` of `all`, until one returns true.
  template <class Visit>
  static bool any_part(Index all, Index whole, Index part, Visit visit) {
    for (Index first = 0; first < all; first += whole) {
      const Index end = std::min(first + whole, all);
      for (Index at = first; at < end; at += part) {
        if (visit(Range::between(at, std::min(at + part, end)))) return true;
      }
    }
    return false;
  }

  bool any_beat_collides(Index lanes_at_once, Index slots_at_once) {
    const Beats::Lanes& l = b_.lanes;
    const Beats::Slots& s = b_.slots;
    // Evenly spaced lanes are all alike.
    const Index lanes = l.per_group == 0 ? lanes_at_once : std::lcm(l.count, l.per_group);
    return any_part(s.packs * s.kernel_y * s.kernel_x, s.count, slots_at_once, [&](Range slots) {
      return any_part(lanes, l.count, lanes_at_once,
                      [&](Range these) { return phase_collides(these, slots); });
    });
  }

  bool phase_collides(Range lanes, Range slots) {
    starts_.clear();
    for (Index slot = slots.first; slot < slots.end(); ++slot) {
      const Bytes offset = slot_offset(slot);
      for (Index lane = lanes.first; lane < lanes.end(); ++lane)
        starts_.push_back(offset + lane_offset(lane));
    }
    return collide(b_.macros, starts_, b_.run, b_.granule);
  }

  const Beats& b_;
  std::vector<Bytes> starts_;
};

}  // namespace

// A network's commands have few different beats, and each is asked for many times.
Phases phases_of(const Beats& beats) {
  static thread_local Memo<Beats, Phases> known(1 << 16);
  const Beats simple = simplified(beats);
  if (simple.lanes.count * simple.slots.count == 1) return {};
  return known.answer(simple, [&] { return PhaseSearch(simple).fewest(); });
}

}  // namespace packsim
