#include "sim/program/vector/sweep_cycles.h"

#include <bit>

namespace packsim {
namespace {

// From a row's start: until its state has come and passed a register, and what its arithmetic adds.
constexpr Cycles kStateLatency = 8;
constexpr Cycles kDivideLatency = 40;
constexpr Cycles kRootLatency = 64 + 1;
constexpr Cycles kVarianceLatency = 4;

// Of the steps in a range, for one group of so many items.
Cycles group_cycles(const SweepFields& sweep, Range steps, Index items) {
  if (items == 0) return 0;
  Cycles cycles = 0;
  for (Index step = steps.first; step < steps.end(); ++step) {
    const LoadFields& load = sweep.step[step].load;
    const Index beats =
        load.folds ? (sweep.taps.last_x + 1) * (sweep.taps.last_y + 1) : load.last_part + 1;
    cycles += items * beats + (load.waits ? kGroupItems - items : 0);
  }
  return cycles;
}

}  // namespace

// With leading steps, no group reaches beyond a round of the innermost loop.
Cycles beat_cycles(const SweepFields& sweep) {
  Index items = sweep.loop[0].last + 1;
  Index rounds = (sweep.loop[1].last + 1) * (sweep.loop[2].last + 1) * (sweep.loop[3].last + 1);
  if (sweep.leading == 0) items *= std::exchange(rounds, 1);
  const Range others = Range::between(sweep.leading, sweep.last_step + 1);
  return rounds * (group_cycles(sweep, {0, sweep.leading}, 1) +
                   items / kGroupItems * group_cycles(sweep, others, kGroupItems) +
                   group_cycles(sweep, others, items % kGroupItems));
}

// A total goes on through a tree over the lanes.
Cycles record_cycles(const VectorShape& shape, const SweepFields& sweep) {
  const auto levels =
      static_cast<Cycles>(std::bit_width(static_cast<std::uint64_t>(shape.lanes - 1)));
  return beat_cycles(sweep) + kSweepLatency +
         (sweep.step[sweep.last_step].tail.targets.total ? levels + 1 : 0);
}

Cycles record_cycles(const VectorShape& shape, const RowsFields& rows) {
  const Cycles quotients_apart = 32 / shape.divider_stages;
  const Cycles roots_apart = 64 / shape.root_stages;
  const auto cycles = [&](Cycles apart, Cycles more) {
    return 2 + rows.last * apart + kStateLatency + more;
  };
  switch (rows.kind) {
    case RowCode::maximum:
    case RowCode::minimum:
    case RowCode::first_sum:
    case RowCode::second_sum: return cycles(1, 1);
    case RowCode::first: return cycles(1, 0);
    case RowCode::root: return cycles(roots_apart, kRootLatency);
    case RowCode::share: return cycles(quotients_apart, kDivideLatency);
    case RowCode::quotient: return cycles(quotients_apart, 1 + kDivideLatency);
    case RowCode::deviation: break;
  }
  return cycles(roots_apart, kVarianceLatency + kRootLatency + kDivideLatency);
}

}  // namespace packsim
