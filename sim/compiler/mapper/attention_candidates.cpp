#include "sim/compiler/mapper/attention_candidates.h"

#include <set>

#include "sim/compiler/lower/lane_packing.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

// Runs in DRAM gain nothing from being longer.
constexpr Bytes kAmpleRunBytes = 512;

// 1, 2, 3, 4, 6, 8, 12 and so on, times `grain`, up to `most`.
std::vector<Index> coarse_ladder(Index most, Index grain = 1) {
  std::vector<Index> steps;
  for (Index n = 1; n * grain <= most;
       n += std::max<Index>(std::bit_floor<std::uint64_t>(n) / 2, 1))
    steps.push_back(n * grain);
  return steps;
}

// A pass of so many rows hides the loading of the next one's weights.
Index rows_to_hide_weights(const Config& config) {
  constexpr Index kFewest = 16;  // that are worth a command, on any engine
  const Schedule schedule = schedule_of(config, one_pass_product(config), Conflicts::ignored);
  return std::max({schedule.load_time / schedule.issue_interval, schedule.position_span, kFewest});
}

}  // namespace

AttentionCandidates::AttentionCandidates(const Config& config, const AttentionShape& shape)
    : config_(config), shape_(shape), ample_rows_(rows_to_hide_weights(config)) {
  for (Index s = 0; s < shape.sequences(); ++s) {
    if (shape.queries(s) == 0) continue;
    if (sequences_++ > 0 && (shape.queries(s) != most_queries_ || shape.keys(s) != most_keys_))
      equal_lengths_ = false;
    most_queries_ = std::max(most_queries_, shape.queries(s));
    most_keys_ = std::max(most_keys_, shape.keys(s));
  }
  // A block's keys are the filters of one product and the channels of the other.
  const EngineConfig& engine = config.engine;
  std::set<Index> blocks{most_keys_};
  for (const Index grain : {engine.depth(), engine.lane_count() * engine.columns()}) {
    for (const Index keys : coarse_ladder(most_keys_, grain)) blocks.insert(keys);
    for (Index keys = 1; keys < std::min(grain, most_keys_); keys *= 2) blocks.insert(keys);
  }
  key_blocks_.assign(blocks.begin(), blocks.end());
}

std::vector<AttentionMapping> AttentionCandidates::teams() const {
  const bool balance = shape_.techniques().balance;
  const Index most_size = balance ? std::min(config_.engines, own_rows(1)) : 1;
  const Index tasks = std::max<Index>(sequences_, 1) * (balance ? shape_.heads() : 1);
  const Index most_teams = equal_lengths_ ? std::min(config_.engines, tasks) : config_.engines;
  std::set<std::pair<Index, Index>> splits;
  for (const Index size : coarse_ladder(most_size))
    splits.emplace(std::min(config_.engines / size, most_teams), size);
  for (const Index teams : coarse_ladder(most_teams)) {
    splits.emplace(teams, std::min(config_.engines / teams, most_size));
    for (const Index size : coarse_ladder(std::min(config_.engines / teams, most_size)))
      splits.emplace(teams, size);
  }
  List list;
  for (const auto& [teams, size] : splits) {
    list.push_back({.teams = teams, .team_size = size});
    if (balance && teams > 1 && !equal_lengths_)
      list.push_back({.teams = teams, .team_size = size, .fine_tasks = true});
  }
  std::ranges::stable_sort(list, std::greater{}, &AttentionMapping::engines);
  return list;
}

// A part of a head's columns multiplies the work, and is only for buffers that would otherwise hold
// hardly any rows or keys.
std::vector<AttentionMapping> AttentionCandidates::tiles(const AttentionMapping& teams) const {
  constexpr Index kFewRows = 8;
  List list;
  AttentionMapping m = teams;
  m.result_size = shape_.result_size();
  for (m.depth = shape_.head_size();; m.depth = ceil_div(m.depth, 2)) {
    // A second pass gains nothing over tall tiles whose K and V stay.
    bool ample = false;
    for (Index heads = 1;; heads *= 2) {
      m.heads = even_block(shape_.heads(), heads);
      const std::vector<Index> heights = tile_heights(m);
      for (const Index height : heights) {
        const bool keys_stay = add_one_pass(m, height, list);
        ample = ample || (keys_stay && height >= std::min(own_rows(m.team_size), ample_rows_));
      }
      for (const Index height : heights) {
        if (!ample && height <= own_rows(m.team_size)) add_two_passes(m, height, list);
      }
      if (m.heads == shape_.heads() || m.heads * m.depth >= kAmpleRunBytes) break;
    }
    AttentionMapping small = m;
    small.heads = 1;
    small.rows = std::min(kFewRows, own_rows(m.team_size));
    small.scores = small.rows * std::min(kFewRows, most_keys_);
    small.short_keys = 0;
    if (m.depth == 1 || (legal(small) && !list.empty())) return list;
  }
}

bool AttentionCandidates::legal(const AttentionMapping& mapping) const {
  return AttentionBlocks(config_, shape_, mapping).legal(most_keys_);
}

// Of one head of the longest sequence, for each engine of a team.
Index AttentionCandidates::own_rows(Index team_size) const {
  const Index sharers = shape_.sharers();
  return divides_sharers(sharers, most_queries_, team_size)
             ? ceil_div(sharers, team_size) * most_queries_
             : sharers * ceil_div(most_queries_, team_size);
}

// Rows for each head, up to what the buffers hold. Beyond a head's own they are room for more
// heads, and for more sequences.
std::vector<Index> AttentionCandidates::tile_heights(const AttentionMapping& mapping) const {
  constexpr Index kStepsToDouble = 16;
  const Index own = own_rows(mapping.team_size);
  const Index queries = divides_sharers(shape_.sharers(), most_queries_, mapping.team_size)
                            ? most_queries_
                            : ceil_div(most_queries_, mapping.team_size);
  AttentionMapping m = mapping;
  std::vector<Index> heights;
  const auto add = [&](Index height) {
    m.rows = m.scores = m.heads * height;
    if (!AttentionBuffers(config_, m).hold_tile()) return false;
    if (heights.empty() || heights.back() < height) heights.push_back(height);
    return true;
  };
  for (Index n = 1; n < own;
       n += std::max<Index>(std::bit_floor<std::uint64_t>(n) / kStepsToDouble, 1)) {
    const Index even = n < queries ? even_block(queries, n) : n / queries * queries;
    if (!add(equal_lengths_ ? even : n)) break;
  }
  const Index most_heads = mapping.heads == 1 ? shape_.heads() * sequences_ : 1;
  for (const Index height : coarse_ladder(own * std::max<Index>(most_heads, 1), own)) {
    if (!add(height)) break;
  }
  // Much lower tiles than fit, and than are ample, have nothing to offer.
  const Index lowest = heights.empty() ? 0 : std::min({heights.back(), own, ample_rows_}) / 8;
  std::erase_if(heights, [&](Index height) { return height < lowest; });
  return heights;
}

// Returns whether a tile of this height fits, and K and V beside it.
bool AttentionCandidates::add_one_pass(AttentionMapping m, Index height, List& list) const {
  m.rows = m.heads * height;
  if (height == own_rows(m.team_size)) {
    AttentionMapping both = m;
    both.short_keys = ceil_div(most_keys_, 2);
    both.scores = m.rows * both.short_keys;
    both.long_method = AttentionMethod::both_banks;
    if (most_keys_ > 1 && legal(both)) add_fetches(both, height, list);
  }
  m.scores = m.rows * most_keys_;
  if (!legal(m)) return false;
  const bool keys_stay = most_keys_ <= AttentionBuffers(config_, m).most_keys(m.heads, 2);
  // Rows with fewer keys than the most can be more.
  constexpr Index kMostGrowth = 32;
  const bool uneven = !equal_lengths_ || (shape_.causal() && height < most_queries_);
  const Index rows = m.rows;
  for (const Index halves : coarse_ladder(uneven ? kMostGrowth : 2)) {
    m.rows = rows * halves / 2;
    if (halves > 1 && legal(m)) add_fetches(m, height, list);
  }
  return keys_stay;
}

// Fetching all keys at once is best, if they stay for several tiles.
void AttentionCandidates::add_fetches(AttentionMapping m, Index height, List& list) const {
  list.push_back(m);
  const auto fit = [&](const AttentionMapping& in, Index parts) {
    return most_keys_ <= AttentionBuffers(config_, in).most_keys(m.heads, parts);
  };
  AttentionMapping dense = m;
  dense.pads_keys = false;
  if (fit(dense, 1) != fit(m, 1) || fit(dense, 2) != fit(m, 2)) list.push_back(dense);
  constexpr Index kFewTasks = 8;  // of a team
  if (config_.double_buffered && fit(m, 2) &&
      sequences_ * ceil_div(shape_.heads(), m.heads) <= kFewTasks * m.teams) {
    list.push_back(m);
    list.back().keys_apart = true;
  }
  const Index room = AttentionBuffers(config_, m).most_keys(m.heads, 1);
  const Index own = own_rows(m.team_size);
  if (height > own || (height < own && most_keys_ <= room)) return;
  for (m.fetch_keys = config_.engine.depth(); m.fetch_keys < std::min(room, most_keys_);
       m.fetch_keys *= 2)
    list.push_back(m);
}

void AttentionCandidates::add_two_passes(AttentionMapping m, Index height, List& list) const {
  const auto sized = [&](Index rows, Index keys) {
    m.rows = m.heads * rows;
    m.scores = m.rows * keys;
    m.short_keys = 0;
    return legal(m);
  };
  for (const bool keeps_keys : {false, true}) {
    m.keeps_keys = keeps_keys;
    if (keeps_keys && most_keys_ > AttentionBuffers(config_, m).most_keys(m.heads, 2)) return;
    for (const Index keys : key_blocks_) {
      // A block that could be far larger both ways is of no use.
      constexpr Index kFar = 3;
      if (kFar * keys < most_keys_ && kFar * height <= own_rows(m.team_size) &&
          sized(kFar * height, kFar * keys))
        continue;
      if (!sized(height, keys)) break;
      list.push_back(m);
      if (equal_lengths_ && !shape_.causal()) continue;
      // Queries with few keys take one pass, if their tiles then still have so many rows.
      for (const Index rows : {12, 24, 48}) {
        m.short_keys = m.scores / (m.heads * std::min(rows, height));
        if (m.short_keys < most_keys_ && m != list.back() && legal(m)) list.push_back(m);
      }
    }
  }
}

}  // namespace packsim
