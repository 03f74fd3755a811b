#include <bit>
#include <numeric>

#include "sim/program/schedule.h"
#include "sim/program/sections.h"
#include "sim/program/slots.h"

namespace packsim {
namespace {

// The input columns that `lanes` neighbouring outputs read through `kernel` kernel columns.
Index distinct_columns(const Slide& slide, Index lanes, Index kernel) {
  const Index common = std::gcd(slide.stride, slide.dilation);
  const Index shared = std::max<Index>(lanes - slide.dilation / common, 0) *
                       std::max<Index>(kernel - slide.stride / common, 0);
  return lanes * kernel - shared;
}

// Down the rows, along the columns, and through the adder tree. A Winograd engine has three more
// stages in front, and beside the tree it gathers a tile's slots, transforms them in two stages and
// rescales them in one. Direct work takes as long there.
Cycles lane_latency(const EngineConfig& engine) {
  const auto tree =
      static_cast<Cycles>(std::bit_width(static_cast<std::uint64_t>(engine.taps - 1)));
  const Cycles rest = engine.winograd ? 3 + std::max(tree, engine.winograd_slots() + 2) : tree;
  return engine.rows() + engine.columns() + rest;
}

// Both set the passes, and what an issue reads and a filter's weights take.
void lay_direct(const EngineConfig& engine, const Product& product, Schedule& s) {
  const Windows& w = product.windows;
  const Index channels = s.groups_per_set * w.channels;
  s.reduction_passes = ceil_div(channels * w.taps(), s.depth);
  // Lanes on neighbouring positions share the input columns that their windows have in common.
  const Index depth = std::min(channels * w.taps(), s.depth);
  const Index kernel = std::min(w.columns.kernel, depth / std::min(channels, engine.rows()));
  s.beat_bytes[Buffer::input] =
      ceil_div(depth * distinct_columns(w.columns, s.position_lanes, kernel), kernel);
  s.beat_bytes[Buffer::weight] = std::min(w.channels * w.taps(), depth);
  if (product.weight_group != 0) s.beat_bytes[Buffer::weight] = nibble_bytes(depth);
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

// A filter lane's operand lies `step` from the one before's, or `group_step` from the group
// before's.
Beats::Lanes filter_lanes_of(const EngineConfig& engine, const Product& product, const Schedule& s,
                             Bytes step, Bytes group_step) {
  const Index packs = ceil_div(s.groups_per_set * product.filters, engine.columns());
  if (!product.fused_groups) return {std::min(packs, engine.lanes), step};
  return {std::min(product.windows.groups * packs, engine.lanes), step, packs, group_step};
}

Beats sum_beats(const Config& config, const Product& product, const Schedule& s) {
  const Product::Strides strides = product.resolved(product.sum_strides);
  const Bytes row = 4 * strides.row;
  const Bytes sets =
      product.windows.groups > s.groups_per_set ? s.groups_per_set * strides.group : 0;
  const Index packs = s.filter_sets > 1 ? config.engine.columns() : 0;
  return {.macros = config.macros(Buffer::accumulator),
          .run = 4 * s.weight_beats,
          .granule = offset_in_bank(config, {.address = product.sums}) | row | 4 * (sets | packs),
          .slots = {s.tile * s.tile, s.tile, row, s.tile, product.windows.columns.output * row}};
}

// A lane's slots read their groups together, unless those are too many for a row of macros.
Phases group_phases(const Config& config, const ReductionSlots& slots, const Beats::Lanes& lanes) {
  const Index in_use = std::min(config.engine.taps, slots.count());
  const bool together =
      slots.group_beats(in_use).run <= config.macros(Buffer::weight).longest_stretch();
  Beats beats = slots.group_beats(together ? in_use : 1);
  beats.lanes = lanes;
  const Phases of_lanes = phases_of(beats);
  return {of_lanes.lanes, together ? in_use : 1, in_use, of_lanes.count * (together ? 1 : in_use)};
}

// Sets the passes, in whole slots, and the phases of the inputs.
void lay_inputs_on_macros(const EngineConfig& engine, const Product& product,
                          const ReductionSlots& slots, Schedule& s) {
  const Windows& w = product.windows;
  const bool winograd = product.winograd_tile != 0;
  if (!winograd) s.reduction_passes = ceil_div(slots.count(), engine.taps);
  Beats inputs = slots.input_beats(winograd ? engine.winograd_points() : engine.taps);
  if (!product.filter_lanes) {
    inputs.lanes = {engine.lanes, s.tile * w.columns.stride * w.pitch};
  } else if (product.fused_groups) {
    inputs.lanes = filter_lanes_of(engine, product, s, 0, w.channels);
  }
  s.phases[Buffer::input] = phases_of(inputs);
  // Lanes that read the very same runs read them together.
  if (product.filter_lanes && !product.fused_groups) s.phases[Buffer::input].lanes = engine.lanes;
}

// Sets the phases of the weights and the sums.
void lay_filters_on_macros(const Config& config, const Product& product,
                           const ReductionSlots& slots, Schedule& s) {
  const EngineConfig& engine = config.engine;
  Beats weights =
      slots.weight_beats(product.winograd_tile != 0 ? product.kernel_bytes() : engine.taps);
  Beats sums = sum_beats(config, product, s);

  const Product::Strides strides = product.resolved(product.sum_strides);
  if (product.filter_lanes) {
    const Product::ByFilter& pitch = product.by_filter.value();
    const Bytes size = product.weight_size();
    weights.lanes = filter_lanes_of(engine, product, s, engine.columns() * pitch.filter * size,
                                    pitch.group * size);
    sums.lanes = filter_lanes_of(engine, product, s, 4 * engine.columns(), 4 * strides.group);
  } else {
    sums.lanes = {engine.lanes, s.tile * 4 * strides.row};
  }
  s.phases[Buffer::weight] = phases_of(weights);
  s.phases[Buffer::accumulator] = phases_of(sums);
  if (product.weight_group != 0) s.group_phases = group_phases(config, slots, weights.lanes);
  if (!product.filter_lanes) s.phases[Buffer::weight].lanes = s.group_phases.lanes = engine.lanes;
}

// The next pass's weights begin as the first issue enters the arrays. Before the first pass come
// the walker and the gathers, and after the last one cycle to report.
void time_on_ideal_buffers(const EngineConfig& engine, Schedule& s) {
  s.load_time = s.weight_beats * s.beat_interval;
  s.first_load = std::max<Cycles>(s.load_time + 1 - s.issue_interval, 0);
  s.latency = 2 + lane_latency(engine) + 1;
}

// A pass is counted out, then loads its weights, then issues. The next one's weights begin in the
// last cycle of its first issue.
void time_on_macros(const EngineConfig& engine, Schedule& s) {
  s.first_load = std::max(s.weight_beats * s.beat_interval, least_pass_cycles(engine));
  s.load_time = s.first_load + s.issue_interval - 1;
  s.tail = s.phases[Buffer::accumulator].count - 1;
  s.latency = least_pass_cycles(engine) + kGatherLatency + lane_latency(engine) + kScatterLatency;
}

}  // namespace

Schedule pack_schedule(const Config& config, const Product& product, Conflicts conflicts) {
  const EngineConfig& engine = config.engine;
  const Windows& w = product.windows;
  const Index filter_lanes = product.filter_lanes ? engine.lanes : 1;

  Schedule s;
  s.position_lanes = engine.lanes / filter_lanes;
  s.depth =
      product.winograd_tile != 0 ? engine.rows() : engine.taps * slot_channels(engine, product);
  s.width = filter_lanes * engine.columns();
  if (may_share_arrays(engine, product)) {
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

  if (config.has_macros() && conflicts != Conflicts::ignored) {
    const ReductionSlots slots(config, product, s.groups_per_set);
    lay_inputs_on_macros(engine, product, slots, s);
    if (conflicts == Conflicts::counted) lay_filters_on_macros(config, product, slots, s);
  }
  for (const Buffer b : kBuffers) s.port_time[b] = ceil_div(s.beat_bytes[b], config.ports[b]);
  const auto time = [&](Buffer b) { return std::max(s.port_time[b], s.phases[b].count); };
  s.issue_interval = std::max({s.slots, time(Buffer::input), time(Buffer::accumulator)});
  if (product.weight_group != 0) {
    const Bytes groups = ceil_div(std::min(w.channels, s.depth), slot_channels(engine, product)) *
                         ceil_div(filters_at_once, engine.columns());
    s.group_interval =
        std::max(ceil_div(groups, config.ports[Buffer::weight]), s.group_phases.count);
  }
  s.beat_interval = s.group_interval + time(Buffer::weight);
  (config.has_macros() ? time_on_macros : time_on_ideal_buffers)(engine, s);
  return s;
}

}  // namespace packsim
