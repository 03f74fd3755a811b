#include "sim/compiler/lower/attention_buffers.h"

#include <cmath>
#include <limits>
#include <map>

#include "sim/program/actions.h"

namespace packsim {

AttentionBuffers::AttentionBuffers(const Config& config, const Attention& attention,
                                   const Ragged& batch, Index head_size)
    : config_(config),
      heads_(attention.key_heads()),
      sharers_(attention.sharers()),
      head_size_(head_size),
      causal_(attention.causal),
      depth_(head_size) {
  choose_depth();
  choose_key_rows(batch, attention.key_batch(batch));
  choose_division(batch, attention.key_batch(batch));
}

// A whole head, unless the buffers would then hold hardly any rows.
void AttentionBuffers::choose_depth() {
  constexpr Index kFewestRows = 4;
  const Bytes operand = std::min(operand_bytes(Buffer::input), operand_bytes(Buffer::weight));
  const Bytes for_rows = shared_bytes() / 2;
  while (depth_ > 1 && (kFewestRows * depth_ > operand || kFewestRows * bytes_per_row() > for_rows))
    depth_ = ceil_div(depth_, 2);
}

// K and V that fill a bank leave no room to pad their rows, and on macros then load several times
// slower. Queries that are fewer than their keys cannot hide that, so an eighth is kept free.
void AttentionBuffers::choose_key_rows(const Ragged& queries, const Ragged& keys) {
  most_key_rows_ = operand_bytes(Buffer::weight) / depth_;
  if (config_.has_macros() && keys.rows() > queries.rows()) most_key_rows_ -= most_key_rows_ / 8;
}

// Short sequences want room for rows, and long ones for scores. Each share in eighths is tried.
void AttentionBuffers::choose_division(const Ragged& queries, const Ragged& keys) {
  std::map<AttentionLengths, Index> sequences_by_lengths;
  for (Index s = 0; s < queries.sequences(); ++s) {
    const AttentionLengths lengths{queries.slot(s).count, keys.slot(s).count};
    if (lengths.queries > 0) ++sequences_by_lengths[lengths];
  }

  Index best = 1;
  double fewest_cycles = std::numeric_limits<double>::infinity();
  for (Index eighths = 1; eighths < 8; ++eighths) {
    divide(eighths);
    double cycles = 0;
    for (const auto& [lengths, count] : sequences_by_lengths)
      cycles += to_real(count) * rough_cycles(lengths, block(lengths));
    if (cycles >= fewest_cycles) continue;
    best = eighths;
    fewest_cycles = cycles;
  }
  divide(best);
}

void AttentionBuffers::divide(Index eighths_for_rows) {
  const Bytes all = shared_bytes();
  const Bytes operand = operand_bytes(Buffer::input);
  most_rows_ = std::clamp<Index>(all * eighths_for_rows / 8 / bytes_per_row(), 1, operand / depth_);
  most_scores_ = std::min((all - most_rows_ * bytes_per_row()) / bytes_per_score(), operand);
}

// On macros they are a bank's first section. What lies in the second is a quarter as large.
Bytes AttentionBuffers::shared_bytes() const {
  if (config_.has_macros()) return config_.bank_bytes(Buffer::accumulator) / 4 * 3;
  return config_.buffer_bytes(Buffer::accumulator);
}

// Its states, and in each bank its int32 sums and 8-bit results.
Bytes AttentionBuffers::bytes_per_row() const {
  const Bytes each = config_.has_macros() ? 4 : 4 + 1;
  return states_together() * Rows::kStateBytes + copies_together() * each * depth_;
}

// An int32 in each bank, and its fresh weight.
Bytes AttentionBuffers::bytes_per_score() const {
  return config_.has_macros() ? 4 : 4 * config_.banks() + 1;
}

// On macros a tile's states lie in the bank of its sums.
Address AttentionBuffers::state(Index tile) const {
  const Index banks = config_.has_macros() ? config_.banks() : 1;
  return (tile + 1) % banks * config_.bank_bytes(Buffer::accumulator) + states_at() +
         tile / banks % states_together() * most_rows_ * Rows::kStateBytes;
}

Address AttentionBuffers::results_at() const {
  if (config_.has_macros()) return shared_bytes();
  return states_at() + kStates * most_rows_ * Rows::kStateBytes;
}

PingPong AttentionBuffers::fresh_weights() const {
  const Address first = results_at() + copies_together() * most_rows_ * depth_;
  return config_.has_macros() ? region(first, most_scores_) : PingPong(1, first, 0);
}

// On macros the engine reads one bank while the transposer fills the other.
PingPong AttentionBuffers::half_of(Buffer buffer, int which) const {
  const Bytes half = operand_bytes(buffer);
  if (config_.has_macros()) return {config_.banks(), which * half, config_.bank_bytes(buffer)};
  return {config_.banks(), which * config_.banks() * half, half};
}

// P arrives while the engine reads the Q of two blocks later, so on macros it takes the other bank.
PingPong AttentionBuffers::weights() const {
  PingPong banks = half_of(Buffer::input, 1);
  if (config_.has_macros()) banks.turn();
  return banks;
}

TileSize AttentionBuffers::whole_tile(AttentionLengths lengths, Index heads) const {
  const Index rows = heads * sharers_ * lengths.queries;
  return {rows, rows * lengths.keys, heads * lengths.keys};
}

bool AttentionBuffers::fits(const TileSize& tile) const {
  return depth_ == head_size_ && tile.rows <= most_rows_ && tile.scores <= most_scores_ &&
         tile.key_rows <= most_key_rows_;
}

AttentionBlock AttentionBuffers::block(AttentionLengths lengths) const {
  const AttentionBlock some = block_of_some_keys(lengths);
  if (lengths.keys > std::min(most_key_rows_, most_scores_)) return some;
  const AttentionBlock all = block_of_all_keys(lengths);
  return rough_cycles(lengths, all) <= rough_cycles(lengths, some) ? all : some;
}

// As many queries as fit so many rows; and if all do, as many sharers.
AttentionBlock AttentionBuffers::block_of_rows(Index queries, Index most) const {
  return {.sharers = even_block(sharers_, std::max<Index>(most / queries, 1)),
          .queries = even_block(queries, most)};
}

// About square, with whole passes of keys.
AttentionBlock AttentionBuffers::block_of_some_keys(AttentionLengths lengths) const {
  const auto side = static_cast<Index>(std::sqrt(most_scores_));
  AttentionBlock block = block_of_rows(lengths.queries, std::min(most_rows_, side));
  block.keys =
      std::min({lengths.keys, most_key_rows_, most_scores_ / (block.sharers * block.queries)});
  if (const Index pass = config_.engine.depth(); block.keys > pass && block.keys < lengths.keys)
    block.keys -= block.keys % pass;
  return block;
}

// As many rows of one head as fit; and if all do, as many heads.
AttentionBlock AttentionBuffers::block_of_all_keys(AttentionLengths lengths) const {
  Index heads = 1;
  while (heads < heads_ && fits(whole_tile(lengths, heads + 1))) ++heads;
  AttentionBlock block = block_of_rows(lengths.queries, most_rows(lengths.keys));
  block.heads = even_block(heads_, heads);
  block.keys = lengths.keys;
  return block;
}

// Good only for comparing blocks. Each product costs its passes, and a fill and a drain for each
// command. Keys that come in blocks are too few to hide the next ones' fetch.
double AttentionBuffers::rough_cycles(AttentionLengths lengths, const AttentionBlock& block) const {
  const auto [queries, keys] = lengths;
  const EngineConfig& engine = config_.engine;
  const double weight_load =
      to_real(engine.matrix() ? engine.rows() : engine.lanes * engine.columns());
  // Q K^T and P V; and Q K^T once more if the maxima need a pass of their own.
  const double products = block.keys < keys ? 3 : 2;
  const double unmasked =
      causal_ && block.queries < queries ? 1 - to_real(queries) / to_real(2 * keys) : 1;
  // Of one head.
  const Index tiles = ceil_div(queries, block.queries) * ceil_div(sharers_, block.sharers);

  const double key_bytes = unmasked * to_real(heads_ * tiles * keys * depth_);
  const double passes = key_bytes / to_real(engine.mac_units());
  // A pass of few rows waits for its weights.
  const double pass_cycles = std::max(to_real(block.sharers * block.queries), weight_load);

  double commands = 0;
  if (block.heads < heads_ || tiles > 1) {
    const double blocks = unmasked * to_real(tiles * ceil_div(keys, block.keys));
    commands = to_real(ceil_div(heads_, block.heads)) *
               std::max(to_real(sharers_ * queries) / to_real(most_rows_), blocks);
  } else {
    // It shares a tile with its neighbours, and pays for the part that it fills.
    const TileSize own = whole_tile(lengths, heads_);
    commands = std::max(to_real(own.rows) / to_real(most_rows_),
                        to_real(own.scores) / to_real(most_scores_));
  }
  const double command_cycles = weight_load + to_real(engine.rows() + engine.columns());
  const double engine_cycles = products * (passes * pass_cycles + commands * command_cycles);
  if (block.keys == keys) return engine_cycles;

  // Each tile fetches K for both of its passes, and V.
  const double fetched = products * key_bytes;
  const double rate = std::min(to_real(config_.turn_rate()),
                               config_.peak_dram_bytes_per_cycle() / to_real(config_.engines));
  return engine_cycles + fetched / rate;
}

}  // namespace packsim
