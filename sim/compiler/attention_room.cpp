#include "sim/compiler/attention_room.h"

#include <cmath>
#include <limits>
#include <map>

#include "sim/program/actions.h"

namespace packsim {
namespace {

double real(Index n) { return static_cast<double>(n); }

}  // namespace

AttentionRoom::AttentionRoom(const Config& config, const Ragged& batch, Index heads,
                             Index head_size, bool causal)
    : config_(config), heads_(heads), head_size_(head_size), causal_(causal), depth_(head_size) {
  constexpr Index kFewestRows = 4;
  while (depth_ > 1 &&
         (kFewestRows * depth_ > std::min(slot(Buffer::input), slot(Buffer::weight)) ||
          kFewestRows * row_bytes() > config.buffer_bytes(Buffer::accumulator) / 2)) {
    depth_ = ceil_div(depth_, 2);
  }
  std::map<Index, Index> lengths;
  for (Index s = 0; s < batch.sequences(); ++s) ++lengths[batch.slot(s).count];
  lengths.erase(0);
  std::pair least{std::numeric_limits<double>::infinity(), Index{1}};
  for (Index eighths = 1; eighths < 8; ++eighths) {
    divide(eighths);
    double total = 0;
    for (const auto& [length, count] : lengths) total += real(count) * cost(length, block(length));
    least = std::min(least, {total, eighths});
  }
  divide(least.second);
}

Bytes AttentionRoom::row_bytes() const {
  return kStates * Rows::kStateBytes + 5 * config_.banks() * depth_;
}

Address AttentionRoom::state(Index tile) const {
  return states_at() + tile % kStates * rows_ * Rows::kStateBytes;
}

Address AttentionRoom::results_at() const {
  return states_at() + kStates * rows_ * Rows::kStateBytes;
}

void AttentionRoom::divide(Index eighths_for_rows) {
  const Bytes all = config_.buffer_bytes(Buffer::accumulator);
  rows_ =
      std::clamp<Index>(all * eighths_for_rows / 8 / row_bytes(), 1, slot(Buffer::input) / depth_);
  scores_ = std::min((all - rows_ * row_bytes()) / (4 * config_.banks() + 1), slot(Buffer::input));
}

bool AttentionRoom::fits(Index rows, Index scores, Index keys) const {
  return depth_ == head_size_ && rows <= rows_ && scores <= scores_ &&
         keys * depth_ <= slot(Buffer::weight);
}

// In cycles, roughly: a pass of few queries waits for its weights, and every command fills and
// drains.
double AttentionRoom::cost(Index length, const AttentionBlock& b) const {
  const EngineConfig& engine = config_.engine;
  const double load = real(engine.matrix() ? engine.rows() : engine.lanes * engine.columns());
  const double products = b.keys < length ? 3 : 2;
  const double share = causal_ && b.queries < length ? 0.5 : 1;
  const double passes = share * real(heads_ * ceil_div(length, b.queries) * length * depth_) /
                        real(engine.mac_units());
  // Short sequences share a tile.
  const double tiles =
      b.heads < heads_ || b.queries < length
          ? real(ceil_div(heads_, b.heads)) *
                std::max(real(length) / real(rows_),
                         share * real(ceil_div(length, b.queries) * ceil_div(length, b.keys)))
          : std::max(real(heads_ * length) / real(rows_),
                     real(heads_ * length * length) / real(scores_));
  return products * (passes * std::max(real(b.queries), load) +
                     tiles * (load + real(engine.rows() + engine.columns())));
}

AttentionBlock AttentionRoom::block(Index length) const {
  const Index most_keys = std::min(slot(Buffer::weight) / depth_, scores_);
  AttentionBlock parts{
      .queries = even_block(length, std::min(rows_, static_cast<Index>(std::sqrt(scores_))))};
  parts.keys = std::min({length, most_keys, scores_ / parts.queries});
  if (const Index pass = config_.engine.depth(); parts.keys > pass && parts.keys < length)
    parts.keys -= parts.keys % pass;
  if (length > most_keys) return parts;

  AttentionBlock whole{.queries = even_block(length, std::min(rows_, scores_ / length)),
                       .keys = length};
  while (whole.heads < heads_ &&
         fits((whole.heads + 1) * length, (whole.heads + 1) * length * length,
              (whole.heads + 1) * length)) {
    ++whole.heads;
  }
  whole.heads = even_block(heads_, whole.heads);
  return cost(length, whole) <= cost(length, parts) ? whole : parts;
}

}  // namespace packsim
