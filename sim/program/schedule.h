// How an engine works through a Product, and how long that takes. The mapper and the model follow
// this one description; the RTL's clock is the test of it.
//
// A pack engine:
//
//   for each set of groups, set of filters, and `depth` elements of the reduction:   a pass
//     shift the pass's weights into the shadow registers, a column a beat            weight beats
//     for each position, or each `lanes` positions of a row:                         issues
//       multiply, add over the taps, accumulate
//
// The reduction is ordered by (pack of `rows` channels, kernel y, kernel x, channel). From macros
// it comes in whole slots (slots.h), and a beat may take several phases (phases.h). Under Winograd
// a pass is one pack of channels, and an issue is a tile where it was a position.
//
// A column of int4 weights takes two beats: its groups' bytes, and then its nibbles.
//
// On a matrix engine a pass is a fold of the im2col product: two of its three dimensions lie on
// the array, and the issues stream the third.
#pragma once

#include <bit>

#include <string>

#include "sim/program/actions.h"
#include "sim/program/phases.h"

namespace packsim {

struct EngineTime {
  Cycles compute = 0;
  Cycles weight_load = 0;
  Cycles fill_drain = 0;

  Cycles total() const { return compute + weight_load + fill_drain; }
  bool operator==(const EngineTime&) const = default;
};

// Whether one array may hold several groups: their sums must lie side by side. A pack engine masks
// an array's rows as one group's channels.
inline bool may_share_arrays(const EngineConfig& engine, const Product& p) {
  const bool masks_rows = !engine.matrix() && p.mask && p.mask->axis == Axis::channels;
  return !p.fused_groups && !masks_rows && p.resolved(p.sum_strides).group == p.filters;
}

// Whether the engine wants each filter's weights together, and not each channel's.
inline bool takes_weights_by_filter(const Config& config) {
  const EngineConfig& engine = config.engine;
  return config.has_macros() && (!engine.matrix() || engine.flow() == Dataflow::inputs);
}

// The channels of a slot. With int4 weights they must begin at a whole byte and lie in one group.
inline Index slot_channels(const EngineConfig& engine, const Product& p) {
  const Index run = engine.run_channels();
  if (p.weight_group == 0 || engine.matrix()) return run;
  return static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(std::min(run, kSmallestGroup))));
}

// Without them, a schedule is what the same pipeline would take if the macros served any pattern.
// The search for the inputs' pitches needs only theirs, and may get no others.
enum class Conflicts { counted, of_inputs, ignored };

// All of it is independent of the number of positions.
struct Schedule {
  Index groups_per_set = 1;  // small groups share the arrays, along the diagonal
  Index group_sets = 1;
  Index filter_sets = 1;
  Index reduction_passes = 1;
  Index depth = 1;  // the elements of the reduction that a pass has room for
  Index width = 1;  // and the filters

  // Either the issues stream the positions, this many at a time,
  Index tile = 1;
  Index position_lanes = 1;
  // or this many positions lie on the array, and a pass has a fixed number of issues.
  Index position_span = 0;
  Index fixed_issues = 0;

  Index slots = 1;  // cycles for which an issue occupies the multipliers
  Index weight_beats = 1;
  Cycles beat_interval = 0;
  Cycles group_interval = 0;  // of that, for the groups of int4 weights
  Phases group_phases;
  PerBuffer<Bytes> beat_bytes;             // what an issue or a weight beat asks of each port
  PerBuffer<Cycles> port_time{{1, 1, 1}};  // that it takes there
  PerBuffer<Phases> phases;                // and through the crossbar
  Cycles issue_interval = 1;
  Cycles load_time = 0;    // of one pass's stationary operand
  Cycles first_load = 0;   // by which the first one delays the first issue
  Cycles unload_time = 0;  // of one pass's stationary sums
  Cycles tail = 0;         // after the last issue, for the later phases of its sums
  Cycles latency = 0;      // of the pipeline that the issues go through
  bool overlap = true;     // otherwise every pass loads and drains in the open
  Cycles drain = 0;        // the array's own part of the latency, which each pass then takes

  Index position_sets(const Patch& p) const {
    return position_span == 0 ? 1 : ceil_div(p.positions(), position_span);
  }
  Index passes(const Patch& p) const {
    return group_sets * filter_sets * reduction_passes * position_sets(p);
  }
  // In one pass.
  Index issues(const Patch& p) const {
    if (position_span != 0) return fixed_issues;
    return p.images * ceil_div(p.rows, tile) * ceil_div(p.columns, tile * position_lanes);
  }

  // With overlap, a pass loads and unloads behind its neighbours, as far as they last. This is the
  // closed form of walk.h for one product without a mask.
  EngineTime time(const Patch& p) const {
    const Index count = passes(p);
    const Cycles pass = issues(p) * issue_interval;
    if (!overlap) return {count * pass, count * load_time, latency + (count - 1) * drain};
    return {.compute = count * pass,
            .weight_load = first_load + (count - 1) * std::max<Cycles>(load_time - pass, 0),
            .fill_drain = latency + tail + (count - 1) * std::max<Cycles>(unload_time - pass, 0)};
  }
};

Schedule schedule_of(const Config& config, const Product& product,
                     Conflicts conflicts = Conflicts::counted);
Schedule pack_schedule(const Config& config, const Product& product, Conflicts conflicts);
Schedule matrix_schedule(const Config& config, const Product& product, Conflicts conflicts);

// On macros, a pack engine's passes begin at least this far apart: engine_pkg's PASS_CYCLES.
inline Cycles least_pass_cycles(const EngineConfig& engine) {
  return std::max<Index>({engine.taps, engine.lanes, 5}) + 1;
}
// On macros, what the way through the crossbars adds to an engine's pipeline: from an issue to the
// arrays, and from its sums to their write.
inline constexpr Cycles kGatherLatency = 6;
inline constexpr Cycles kScatterLatency = 3;
// From the last cycle in which an engine may read a macro to the end of its last write.
Cycles engine_handover(const Config& config);

// The bytes that the engine reads from the input buffer.
Bytes input_traffic(const Config& config, const Product& product, const Schedule& schedule);
// Where the product leaves multipliers idle, as "16 filters on 96 columns"; empty if nowhere much.
std::string describe_idleness(const Config& config, const Product& product);

}  // namespace packsim
