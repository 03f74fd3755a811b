#include "sim/compiler/mapper/candidates.h"

#include <algorithm>
#include <numeric>

#include "sim/program/schedule.h"

namespace packsim {
namespace {

using Sizes = std::vector<Index>;

// 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, ...: `per_octave` of them in every doubling.
Index next_count(Index count, Index per_octave) {
  Index step = 1;
  while (step * 2 * per_octave <= count) step *= 2;
  return count + step;
}

// Multiples of the grain that cut the extent into equal blocks, largest first.
Sizes sizes(Index extent, Index grain, Index pinned, Index per_octave) {
  if (pinned != 0) return {pinned};
  Sizes all;
  for (Index count = 1; all.empty() || all.back() > grain; count = next_count(count, per_octave)) {
    const Index size = std::min(round_up(ceil_div(extent, count), grain), extent);
    if (all.empty() || size != all.back()) all.push_back(size);
  }
  return all;
}

Sizes joined(Sizes a, const Sizes& b) {
  a.insert(a.end(), b.begin(), b.end());
  std::sort(a.rbegin(), a.rend());
  a.erase(std::unique(a.begin(), a.end()), a.end());
  return a;
}

std::vector<Mapping> kernel_blocks(const WindowShape& shape, const Mapping& pinned, bool fine) {
  std::vector<Mapping> blocks;
  const auto options = [&](const Slide& s, Index pin) {
    return sizes(s.kernel, fine ? 1 : s.kernel, pin, 1);
  };
  for (const Index y : options(shape.rows, pinned.kernel_y)) {
    for (const Index x : options(shape.columns, pinned.kernel_x)) {
      if (x == shape.columns.kernel || y == 1 || pinned.kernel_x != 0 || pinned.kernel_y != 0) {
        blocks.push_back({.kernel_y = y, .kernel_x = x});
      }
    }
  }
  return blocks;
}

// A matrix engine takes any channels, so only DRAM has a grain.
Index channel_grain(const Config& config) {
  return config.engine.matrix() ? config.dram.block[2] : config.engine.rows();
}

// The positions of a row that the engine takes at once.
Index position_grain(const EngineConfig& engine) {
  if (!engine.matrix() || engine.flow() == Dataflow::weights) return engine.lane_count();
  return engine.flow() == Dataflow::inputs ? engine.columns() : engine.rows();
}

// Channels that fill whole passes waste no taps, and whole packs make long runs in DRAM.
Sizes channel_sizes(const Config& config, const WindowShape& shape, const Mapping& m, Index pinned,
                    bool fine) {
  if (const Index group = shape.weight_group; group != 0) {
    const Index passes = std::lcm(group, channels_of_whole_passes(config.engine, m));
    return joined(sizes(shape.channels, group, pinned, 1),
                  sizes(shape.channels, passes, pinned, 4));
  }
  Sizes split = sizes(shape.channels, 1, pinned, 1);
  // A few equal blocks may waste no more.
  if (!fine && split.size() > 3) split.resize(3);
  // So may two unequal ones, of which the first arrives soon.
  const Index grain = channel_grain(config);
  if (pinned == 0 && shape.channels > 4 * grain)
    split.push_back(round_up(shape.channels * 2 / 3, grain));
  const Sizes packs = joined(split, sizes(shape.channels, grain, pinned, 1));
  return joined(packs, sizes(shape.channels, channels_of_whole_passes(config.engine, m), pinned,
                             shape.rows.output == 1 ? 4 : 1));
}

void add_filter_blocks(const Config& config, const WindowShape& shape, const Mapping& pinned,
                       bool fine, Mapping m, std::vector<Mapping>& blocks) {
  const EngineConfig& engine = config.engine;
  const Index lanes = m.lanes == Mapping::Lanes::filters ? engine.lane_count() : 1;
  Sizes groups = sizes(shape.groups, group_grain(config, shape, m.algorithm), pinned.groups, 2);
  Sizes filters = sizes(shape.filters, lanes * engine.columns(), pinned.z, 2);
  if (fine) {
    groups = joined(groups, sizes(shape.groups, 1, pinned.groups, 1));
    filters = joined(filters, sizes(shape.filters, 1, pinned.z, 1));
  }
  for (const Index w : channel_sizes(config, shape, m, pinned.w, fine)) {
    for (const Index z : filters) {
      m.w = w;
      m.z = z;
      // A block of several groups holds them whole.
      const bool whole_groups = w == shape.channels && z == shape.filters;
      for (const Index count : whole_groups ? groups : Sizes{std::max<Index>(pinned.groups, 1)}) {
        m.groups = count;
        if (count == 1 || whole_groups) blocks.push_back(m);
      }
    }
  }
}

std::vector<Mapping> position_blocks_of(const Config& config, const WindowShape& shape,
                                        const Mapping& pinned, bool fine) {
  const Index width = shape.columns.output;
  const Index height = shape.rows.output;
  const bool maps = height > 1;
  // Rows are cut where storage blocks end, or else into multiples of the lanes.
  Sizes xs = sizes(width, maps ? config.engine.lane_count() : position_grain(config.engine),
                   pinned.x, maps ? 1 : 4);
  xs = joined(xs, sizes(width, config.dram.block[1], pinned.x, 1));
  if (pinned.x == 0) xs = joined(xs, {std::min<Index>(2, width), 1});
  Sizes ys =
      joined(sizes(height, 1, pinned.y, 4), sizes(height, config.dram.block[0], pinned.y, 1));
  if (shape.winograd_tile != 0) {
    xs = joined(xs, sizes(width, shape.winograd_tile * config.engine.lane_count(), pinned.x, 2));
    ys = joined(ys, sizes(height, shape.winograd_tile, pinned.y, 4));
  }
  std::vector<Mapping> blocks;
  for (const Index x : xs) {
    for (const Index y : ys) {
      // Tall, narrow blocks only make short runs; several images go together only when whole.
      if (x < width && y > (fine ? 4 : 2) * x && pinned.x == 0 && pinned.y == 0) continue;
      const bool together = x == width && y == height && !shape.weights_per_image;
      for (const Index batch : sizes(together ? shape.images : 1, 1, pinned.batch, 2)) {
        blocks.push_back({.batch = batch, .y = y, .x = x});
      }
    }
  }
  std::stable_sort(blocks.begin(), blocks.end(), [](const Mapping& a, const Mapping& b) {
    return a.batch * a.y * a.x < b.batch * b.y * b.x;
  });
  return blocks;
}

// Results stay on chip only within one engine.
std::vector<Mapping> splits_of(const Config& config, const WindowShape& shape,
                               const Mapping& pinned) {
  const Index engines = shape.input_on_chip || shape.result_to_chip ? 1 : config.engines;
  const auto counts = [](Index most, Index pin) {
    if (pin != 0) return pin <= most ? Sizes{pin} : Sizes{};
    Sizes all{most};
    for (Index count = 1; count < most; count = next_count(count, 2)) all.push_back(count);
    return all;
  };
  std::vector<Mapping> splits;
  for (const Index a : counts(engines, pinned.position_engines)) {
    for (const Index b : counts(engines / a, pinned.filter_engines)) {
      splits.push_back({.position_engines = a, .filter_engines = b});
    }
  }
  return splits;
}

}  // namespace

Candidates::Candidates(const Config& config, const WindowShape& shape, const Mapping& pinned,
                       bool fine)
    : position_blocks(position_blocks_of(config, shape, pinned, fine)),
      splits(splits_of(config, shape, pinned)) {
  // With few channels a pass takes a run from each of many lines, and those may collide.
  const bool narrow_taps = config.has_macros() && (shape.groups == 1 || config.engine.matrix()) &&
                           !shape.pool && shape.channels < config.engine.run_channels();
  for (Mapping m : kernel_blocks(shape, pinned, fine || narrow_taps)) {
    for (const auto lanes : {Mapping::Lanes::filters, Mapping::Lanes::positions}) {
      const bool same =
          lanes == Mapping::Lanes::positions && (shape.pool || config.engine.lane_count() == 1);
      if (pinned.lanes == Mapping::Lanes::any ? same : pinned.lanes != lanes) continue;
      m.lanes = lanes;
      const bool winograd = shape.winograd_tile != 0 && m.kernel_y == 3 && m.kernel_x == 3;
      for (const auto algorithm : {Mapping::Algorithm::direct, Mapping::Algorithm::winograd}) {
        if (pinned.algorithm != Mapping::Algorithm::any && pinned.algorithm != algorithm) continue;
        m.algorithm = algorithm;
        if (winograd || algorithm == Mapping::Algorithm::direct)
          add_filter_blocks(config, shape, pinned, fine, m, filter_blocks);
      }
    }
  }
}

std::vector<Mapping> neighbours(const Config& config, const WindowShape& shape,
                                const Mapping& pinned, const Mapping& m) {
  std::vector<Mapping> all;
  const auto vary = [&](auto field, auto value) {
    if (pinned.*field != decltype(value){} || m.*field == value) return;
    all.push_back(m);
    all.back().*field = value;
  };
  const BlockCounts counts(shape, m);
  if (counts.filters() > m.filter_engines && counts.positions() > m.position_engines) {
    vary(&Mapping::keep,
         m.keep == Mapping::Keep::weights ? Mapping::Keep::inputs : Mapping::Keep::weights);
  }
  if (!shape.pool && config.engine.lane_count() > 1) {
    vary(&Mapping::lanes,
         m.lanes == Mapping::Lanes::filters ? Mapping::Lanes::positions : Mapping::Lanes::filters);
  }
  const EngineConfig& engine = config.engine;
  const Mapping most = whole(shape);
  const Index tile = m.algorithm == Mapping::Algorithm::winograd ? shape.winograd_tile : 1;
  for (const auto& [field, grain] : {std::pair{&Mapping::y, tile},
                                     {&Mapping::x, tile * position_grain(engine)},
                                     {&Mapping::z, engine.columns()},
                                     {&Mapping::w, shape.in_whole_groups(channel_grain(config))},
                                     {&Mapping::groups, channel_grain(config)},
                                     {&Mapping::batch, 1},
                                     {&Mapping::kernel_y, 1}}) {
    const Index extent = most.*field;
    const Index count = ceil_div(extent, m.*field);
    for (const Index blocks : {count - 1, count + 1, count * 2, count / 2}) {
      if (blocks > 0) vary(field, std::min(round_up(ceil_div(extent, blocks), grain), extent));
    }
    // Unequal blocks can shorten the first load, or the last store.
    for (const Index size : {m.*field + grain, m.*field - grain, ceil_div(extent, count + 1),
                             ceil_div(extent, count)}) {
      if (size > 0) vary(field, std::min(size, extent));
    }
  }
  for (const Mapping& split : splits_of(config, shape, pinned)) {
    if (split.position_engines != m.position_engines && split.filter_engines != m.filter_engines)
      continue;
    all.push_back(m);
    all.back().position_engines = split.position_engines;
    all.back().filter_engines = split.filter_engines;
  }
  return all;
}

Index channels_of_whole_passes(const EngineConfig& engine, const Mapping& m) {
  const Index kernel = m.kernel_y * m.kernel_x;
  if (engine.matrix()) return engine.rows() / std::gcd(engine.rows(), kernel);
  if (m.algorithm == Mapping::Algorithm::winograd) return engine.rows();
  return engine.depth() / std::gcd(engine.taps, kernel);
}

Index group_grain(const Config& config, const WindowShape& shape, Mapping::Algorithm algorithm) {
  if (shape.pool) return config.dram.block[2];
  Mapping all_groups = whole(shape);
  all_groups.algorithm = algorithm;
  Product product = full_block(shape, all_groups);
  lay_out(config, {}, product.windows.groups * product.windows.channels, product);
  return schedule_of(config, product, Conflicts::ignored).groups_per_set;
}

Mapping smallest(const WindowShape& shape, const Mapping& pinned) {
  Mapping m = pinned;
  for (const MappingSize& size : kMappingSizes) m.*size.field = std::max<Index>(m.*size.field, 1);
  if (m.algorithm == Mapping::Algorithm::winograd) m.kernel_y = m.kernel_x = 3;
  m.w = shape.in_whole_groups(m.w);
  if (m.groups > 1) {
    m.z = shape.filters;
    m.w = shape.channels;
  }
  return m;
}

}  // namespace packsim
