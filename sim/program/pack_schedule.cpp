#include <bit>
#include <numeric>

#include "sim/program/schedule.h"

namespace packsim {
namespace {

// The input columns that `lanes` neighbouring outputs read through `kernel` kernel columns.
Index distinct_columns(const Slide& slide, Index lanes, Index kernel) {
  const Index common = std::gcd(slide.stride, slide.dilation);
  const Index shared = std::max<Index>(lanes - slide.dilation / common, 0) *
                       std::max<Index>(kernel - slide.stride / common, 0);
  return lanes * kernel - shared;
}

// The walker and the gathers, then down the rows, along the columns, through the adder tree, and
// one cycle to report. A Winograd engine has three more stages in front, and beside the tree it
// gathers a tile's slots, transforms them in two stages and rescales them in one. Direct work takes
// as long there.
Cycles latency_of(const EngineConfig& engine) {
  const auto tree =
      static_cast<Cycles>(std::bit_width(static_cast<std::uint64_t>(engine.taps - 1)));
  const Cycles rest = engine.winograd ? 3 + std::max(tree, engine.winograd_slots() + 2) : tree;
  return 2 + engine.rows() + engine.columns() + rest + 1;
}

// Both set the passes, and what an issue reads and a filter's weights take.
void lay_direct(const EngineConfig& engine, const Product& product, Schedule& s) {
  const Windows& w = product.windows;
  const Index channels = s.groups_per_set * w.channels;
  s.reduction_passes = ceil_div(channels * w.taps(), engine.depth());
  // Lanes on neighbouring positions share the input columns that their windows have in common.
  const Index depth = std::min(channels * w.taps(), engine.depth());
  const Index kernel = std::min(w.columns.kernel, depth / std::min(channels, engine.rows()));
  s.beat_bytes[Buffer::input] =
      ceil_div(depth * distinct_columns(w.columns, s.position_lanes, kernel), kernel);
  s.beat_bytes[Buffer::weight] = std::min(w.channels * w.taps(), depth);
}

void lay_winograd(const EngineConfig& engine, const Product& product, Schedule& s) {
  const Windows& w = product.windows;
  const Index channels = s.groups_per_set * w.channels;
  s.reduction_passes = ceil_div(channels, engine.rows());
  s.tile = product.winograd_tile;
  s.slots = engine.winograd_slots();
  s.beat_bytes[Buffer::input] =
      (s.tile + 2) * (s.position_lanes * s.tile + 2) * std::min(channels, engine.rows());
  s.beat_bytes[Buffer::weight] = product.kernel_bytes() * std::min(w.channels, engine.rows());
}

// The lanes take the packs of filters of all groups in turn, and read the inputs of as many groups
// as they can span. Returns the filters of a pass.
Index fuse_groups(const EngineConfig& engine, const Product& product, Schedule& s) {
  const Index groups = product.windows.groups;
  const Index packs = ceil_div(product.filters, engine.columns());
  s.group_sets = 1;
  s.filter_sets = ceil_div(groups * packs, engine.lanes);
  s.beat_bytes[Buffer::input] *=
      std::min(groups, ceil_div(engine.lanes - std::gcd(packs, engine.lanes), packs) + 1);
  return std::min(groups * packs, engine.lanes) * engine.columns();
}

}  // namespace

Schedule pack_schedule(const Config& config, const Product& product) {
  const EngineConfig& engine = config.engine;
  const Windows& w = product.windows;
  const Index filter_lanes = product.filter_lanes ? engine.lanes : 1;

  Schedule s;
  s.position_lanes = engine.lanes / filter_lanes;
  s.depth = product.winograd_tile != 0 ? engine.rows() : engine.depth();
  s.width = filter_lanes * engine.columns();
  if (may_share_arrays(product)) {
    s.groups_per_set = std::clamp<Index>(
        std::min(engine.rows() / w.channels, engine.columns() / product.filters), 1, w.groups);
  }
  (product.winograd_tile != 0 ? lay_winograd : lay_direct)(engine, product, s);
  const Index filters = s.groups_per_set * product.filters;
  Index filters_at_once = std::min(filters, s.width);
  s.group_sets = ceil_div(w.groups, s.groups_per_set);
  s.filter_sets = ceil_div(filters, filters_at_once);
  s.weight_beats = std::min(filters, engine.columns());
  if (product.fused_groups) filters_at_once = fuse_groups(engine, product, s);
  s.beat_bytes[Buffer::weight] *= ceil_div(filters_at_once, engine.columns());
  s.beat_bytes[Buffer::accumulator] = 4 * s.tile * s.tile * s.position_lanes * filters_at_once;

  const auto port_time = [&](Buffer b) { return ceil_div(s.beat_bytes[b], config.ports[b]); };
  s.issue_interval = std::max({s.slots, port_time(Buffer::input), port_time(Buffer::accumulator)});
  s.beat_interval = port_time(Buffer::weight);
  s.load_time = s.weight_beats * s.beat_interval;
  s.first_load = std::max<Cycles>(s.load_time + 1 - s.issue_interval, 0);
  s.latency = latency_of(engine);
  return s;
}

}  // namespace packsim
