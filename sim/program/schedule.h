// How the pack engine works through a Product, and how long that takes. The mapper, the model and
// the RTL's feeder all follow this one description; the RTL's clock is the test of it.
//
//   for each set of groups, set of filters, and `depth` elements of the reduction:   a pass
//     shift the pass's weights into the shadow registers, a column a beat            weight beats
//     for each position, or each `lanes` positions of a row:                         steps
//       multiply, add over the taps, accumulate
//
// The reduction is ordered by (pack of `rows` channels, kernel y, kernel x, channel).
#pragma once

#include "sim/program/actions.h"

namespace packsim {

struct EngineTime {
  Cycles compute = 0;
  Cycles weight_load = 0;
  Cycles fill_drain = 0;

  Cycles total() const { return compute + weight_load + fill_drain; }
  bool operator==(const EngineTime&) const = default;
};

// All of it is independent of the number of positions.
struct Schedule {
  Index groups_per_set = 1;  // small groups share the arrays, along the diagonal
  Index group_sets = 1;
  Index filter_sets = 1;
  Index reduction_passes = 1;
  Index position_lanes = 1;
  Index weight_beats = 1;
  PerBuffer<Bytes> beat_bytes;  // what a step or a weight beat asks of each port
  Cycles step_interval = 1;
  Cycles load_time = 1;  // of one pass's weights
  Cycles latency = 0;    // from the last step to the end

  Index passes() const { return group_sets * filter_sets * reduction_passes; }
  // In one pass.
  Index steps(Index rows, Index columns) const { return rows * ceil_div(columns, position_lanes); }
  Index steps(const Windows& w) const { return steps(w.images * w.rows.output, w.columns.output); }

  // The first weights load in the open. Later ones load behind the pass before, as far as it lasts.
  EngineTime time(Index steps) const {
    const Cycles pass = steps * step_interval;
    return {.compute = passes() * pass,
            .weight_load = std::max<Cycles>(load_time + 1 - step_interval, 0) +
                           (passes() - 1) * std::max<Cycles>(load_time - pass, 0),
            .fill_drain = latency};
  }
};

Schedule schedule_of(const Config& config, const Product& product);

}  // namespace packsim
