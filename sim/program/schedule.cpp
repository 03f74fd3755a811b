#include "sim/program/schedule.h"

#include <bit>
#include <numeric>

namespace packsim {
namespace {

// The input columns that `lanes` neighbouring outputs read through `kernel` kernel columns.
Index distinct_columns(const Slide& slide, Index lanes, Index kernel) {
  const Index common = std::gcd(slide.stride, slide.dilation);
  const Index shared = std::max<Index>(lanes - slide.dilation / common, 0) *
                       std::max<Index>(kernel - slide.stride / common, 0);
  return lanes * kernel - shared;
}

}  // namespace

Schedule schedule_of(const Config& config, const Product& product) {
  const EngineConfig& engine = config.engine;
  const Windows& w = product.windows;
  const Index filter_lanes = product.filter_lanes ? engine.lanes : 1;

  Schedule s;
  s.groups_per_set = std::clamp<Index>(
      std::min(engine.rows() / w.channels, engine.columns() / product.filters), 1, w.groups);
  const Index channels = s.groups_per_set * w.channels;
  const Index filters = s.groups_per_set * product.filters;
  s.group_sets = ceil_div(w.groups, s.groups_per_set);
  s.filter_sets = ceil_div(filters, filter_lanes * engine.columns());
  s.reduction_passes = ceil_div(channels * w.taps(), engine.depth());
  s.position_lanes = engine.lanes / filter_lanes;
  s.weight_beats = std::min(filters, engine.columns());

  // Lanes on neighbouring positions share the input columns that their windows have in common.
  const Index depth = std::min(channels * w.taps(), engine.depth());
  const Index kernel = std::min(w.columns.kernel, depth / std::min(channels, engine.rows()));
  const Index filters_at_once = std::min(filters, filter_lanes * engine.columns());
  s.beat_bytes[Buffer::input] =
      ceil_div(depth * distinct_columns(w.columns, s.position_lanes, kernel), kernel);
  s.beat_bytes[Buffer::weight] =
      std::min(w.channels * w.taps(), depth) * ceil_div(filters_at_once, engine.columns());
  s.beat_bytes[Buffer::accumulator] = 4 * s.position_lanes * filters_at_once;

  const auto port_time = [&](Buffer b) { return ceil_div(s.beat_bytes[b], config.ports[b]); };
  s.step_interval = std::max(port_time(Buffer::input), port_time(Buffer::accumulator));
  s.load_time = s.weight_beats * port_time(Buffer::weight);
  // Down the rows, along the columns, through the adder tree, and one cycle to report.
  const auto tree =
      static_cast<Cycles>(std::bit_width(static_cast<std::uint64_t>(engine.taps - 1)));
  s.latency = engine.rows() + engine.columns() + tree + 1;
  return s;
}

}  // namespace packsim
