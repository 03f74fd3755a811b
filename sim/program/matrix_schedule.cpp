// One R x C array on the im2col product of M positions, K elements of reduction and N filters.
//
//   dataflow   on the rows, columns   streamed   loaded first
//   ws         K, N                   M          weights
//   is         K, M                   N          inputs
//   os         M, N                   K          nothing; the sums are unloaded afterwards
//
// Without overlap a fold is SCALE-Sim's: R cycles to load, its issues, and R + C - 2 to drain.
#include "sim/program/schedule.h"

namespace packsim {

Schedule matrix_schedule(const Config& config, const Product& product) {
  const EngineConfig& engine = config.engine;
  const Windows& w = product.windows;
  const Index rows = engine.rows();
  const Index columns = engine.columns();
  const Dataflow dataflow = engine.flow();
  const auto port_time = [&](Buffer b, Bytes bytes) { return ceil_div(bytes, config.ports[b]); };

  Schedule s{.latency = rows + columns - 2, .overlap = engine.overlap};
  s.depth = dataflow == Dataflow::outputs ? 1 : rows;
  s.width = dataflow == Dataflow::inputs ? 1 : columns;
  if (engine.overlap && dataflow == Dataflow::weights && may_share_arrays(product)) {
    s.groups_per_set = std::clamp<Index>(
        std::min(rows / (w.channels * w.taps()), columns / product.filters), 1, w.groups);
  }
  s.group_sets = ceil_div(w.groups, s.groups_per_set);
  const Index k = s.groups_per_set * w.channels * w.taps();
  const Index n = s.groups_per_set * product.filters;
  const Index depth = std::min(k, rows);
  const Index width = std::min(n, columns);
  const Index rows_loaded = engine.overlap ? depth : rows;
  if (dataflow != Dataflow::outputs) s.reduction_passes = ceil_div(k, rows);
  if (dataflow != Dataflow::inputs) s.filter_sets = ceil_div(n, columns);

  switch (dataflow) {
    case Dataflow::weights:
      s.issue_interval =
          std::max(port_time(Buffer::input, depth), port_time(Buffer::accumulator, 4 * width));
      s.load_time = rows_loaded * port_time(Buffer::weight, width);
      break;
    case Dataflow::inputs:
      s.position_span = columns;
      s.fixed_issues = n;
      s.issue_interval =
          std::max(port_time(Buffer::weight, depth), port_time(Buffer::accumulator, 4 * columns));
      s.load_time = rows_loaded * port_time(Buffer::input, columns);
      break;
    case Dataflow::outputs:
      s.position_span = rows;
      s.fixed_issues = k;
      s.issue_interval = std::max(port_time(Buffer::input, rows), port_time(Buffer::weight, width));
      s.unload_time = rows * port_time(Buffer::accumulator, 4 * width);
      break;
  }
  s.first_load = s.load_time;
  return s;
}

}  // namespace packsim
