#include "sim/compiler/lower/attention_blocks.h"

namespace packsim {

AttentionBlocks::AttentionBlocks(const Config& config, const AttentionShape& shape,
                                 const AttentionMapping& mapping)
    : config_(config), shape_(shape), mapping_(mapping), buffers_(config, mapping) {}

bool AttentionBlocks::legal(Index most_keys) const {
  const AttentionMapping& m = mapping_;
  if (!buffers_.hold_tile() || m.rows < m.heads || buffers_.most_keys(m.heads, 1) < 1) return false;
  if (m.heads * std::min(most_keys, m.short_keys) > m.scores) return false;
  if (most_keys <= m.short_keys) return true;
  if (m.long_method == AttentionMethod::both_banks)
    return config_.double_buffered && m.heads * ceil_div(most_keys, 2) <= m.scores;
  const Index bank_keys = m.scores / m.rows;
  if (m.keeps_keys && most_keys <= buffers_.most_keys(m.heads, 2)) return column_blocks() == 1;
  return bank_keys <= buffers_.most_keys(m.heads, 3);
}

std::vector<AttentionBlock> AttentionBlocks::of(Index sequence) const {
  const Index end = shape_.queries(sequence);
  const Range all = Range::between(end - std::min(end, mapping_.portion.queries), end);
  Index first_long = end;
  if (shape_.keys(sequence) > mapping_.short_keys) {
    const Range reaching = shape_.pairs(sequence).rows_of({mapping_.short_keys, 1});
    if (reaching.count > 0) first_long = std::max(reaching.first, all.first);
  }
  std::vector<AttentionBlock> blocks;
  if (first_long < end)
    blocks.push_back(block(sequence, Range::between(first_long, end), mapping_.long_method));
  if (all.first < first_long) {
    blocks.push_back(
        block(sequence, Range::between(all.first, first_long), AttentionMethod::one_bank));
  }
  return blocks;
}

AttentionBlock AttentionBlocks::block(Index sequence, Range queries, AttentionMethod method) const {
  const AttentionMapping& m = mapping_;
  AttentionBlock b{method, queries, shape_.keys_before(sequence, queries.end())};
  b.bank_keys = method == AttentionMethod::both_banks ? ceil_div(b.keys, 2) : b.keys;
  if (method == AttentionMethod::two_passes) b.bank_keys = std::min(b.keys, m.scores / m.rows);
  const Index rows = std::min(m.rows, m.scores / std::max<Index>(b.bank_keys, 1));

  b.by_sharers = divides_sharers(shape_.sharers(), queries.count, m.team_size);
  const Index own_sharers = ceil_div(shape_.sharers(), b.by_sharers ? m.team_size : 1);
  const Index own_queries = ceil_div(queries.count, b.by_sharers ? 1 : m.team_size);
  b.tile_queries = even_block(own_queries, rows / m.heads);
  b.tile_sharers = even_block(own_sharers, std::max<Index>(rows / m.heads / own_queries, 1));

  Index most_heads = m.heads;
  if (method == AttentionMethod::one_bank && b.keys <= m.fetch_keys) {
    const Index with_room = std::min(heads(), rows / (own_sharers * own_queries));
    while (most_heads < with_room && b.keys <= buffers_.most_keys(most_heads + 1, 2)) ++most_heads;
  }
  b.tile_heads = even_block(heads(), most_heads);
  choose_fetch(b);
  return b;
}

void AttentionBlocks::choose_fetch(AttentionBlock& b) const {
  const bool two_passes = b.method == AttentionMethod::two_passes;
  const bool may_share =
      two_passes ? mapping_.keeps_keys : b.keys <= mapping_.fetch_keys && !mapping_.keys_apart;
  if (may_share && column_blocks() == 1 && b.keys <= buffers_.most_keys(b.tile_heads, 2)) {
    b.room = KeyRoom::side_by_side;
    b.fetch_keys = b.keys;
  } else if (two_passes) {
    b.room = KeyRoom::thirds;
    b.fetch_keys = b.bank_keys;
  } else {
    b.room = KeyRoom::whole_banks;
    b.fetch_keys = std::min({b.keys, mapping_.fetch_keys, buffers_.most_keys(b.tile_heads, 1)});
    if (const Index pass = config_.engine.depth(); b.fetch_keys > pass && !b.one_fetch())
      b.fetch_keys -= b.fetch_keys % pass;
  }
  b.keys_stay = b.room == KeyRoom::side_by_side ||
                (b.one_fetch() && config_.double_buffered && column_blocks() == 1);
}

// Under a mask earlier tiles have fewer keys, and so can be taller.
Index AttentionBlocks::tile_queries(Index sequence, const AttentionBlock& block, Index end) const {
  Index tallest = block.tile_queries;
  if (shape_.causal() && block.method == AttentionMethod::one_bank) {
    const Index keys = std::max<Index>(shape_.keys_before(sequence, end), 1);
    const Index rows = std::min(mapping_.rows, mapping_.scores / keys);
    tallest = std::max(tallest, rows / (block.tile_heads * block.tile_sharers));
  }
  return tallest * (block.by_sharers ? 1 : mapping_.team_size);
}

bool AttentionBlocks::joinable(Index sequence, const AttentionBlock& block) const {
  return shape_.techniques().fuse_tails && shape_.keys_adjoin() && mapping_.team_size == 1 &&
         block.method == AttentionMethod::one_bank && block.room == KeyRoom::side_by_side &&
         block.tile_heads == heads() && block.tile_sharers == shape_.sharers() &&
         block.tile_queries == shape_.queries(sequence);
}

TileRoom AttentionBlocks::room_taken(Index sequence) const {
  const Index rows = heads() * shape_.sharers() * shape_.queries(sequence);
  return {rows, rows * shape_.keys(sequence), shape_.keys(sequence)};
}

}  // namespace packsim
