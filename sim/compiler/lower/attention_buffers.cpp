#include "sim/compiler/lower/attention_buffers.h"

#include "sim/compiler/emit/pitches.h"
#include "sim/program/schedule.h"
#include "sim/program/sections.h"

namespace packsim {

AttentionBuffers::AttentionBuffers(const Config& config, const AttentionMapping& mapping)
    : config_(config),
      depth_(mapping.depth),
      pads_keys_(mapping.pads_keys && config.has_macros()),
      query_slots_(mapping.has_two_passes() ? config.banks() : 1) {
  const Bytes word = grain(Buffer::accumulator);
  query_bytes_ = round_up(mapping.rows * pitch(Buffer::input, depth_), grain(Buffer::input));
  state_bytes_ = round_up(mapping.rows * Rows::kStateBytes, word);
  sums_at_ = round_up(4 * mapping.scores, word);
  states_at_ = sums_at_ + round_up(4 * mapping.rows * depth_, word);

  const Bytes bank = config.bank_bytes(Buffer::accumulator);
  const Address states_end = states_at_ + 2 * state_bytes_;
  // A bank of only a word or two has no sections to speak of.
  const bool sections = config.has_macros() && 2 * results_section(config) >= bank;
  results_at_ = sections ? results_section(config) : states_end;
  fresh_weights_at_ = results_at_ + round_up(mapping.rows * depth_ * mapping.result_size, word);
  hold_tile_ = states_end <= results_at_ && fresh_weights_at_ + mapping.scores <= bank &&
               weights(0) + mapping.scores <= config.bank_bytes(Buffer::input);
}

// Regions begin at whole words, unless a bank has so few that they would not fit.
Bytes AttentionBuffers::grain(Buffer buffer) const {
  constexpr Index kFewestWords = 16;
  const Bytes word = config_.macros(buffer).word;
  if (config_.has_macros() && kFewestWords * word <= config_.bank_bytes(buffer)) return word;
  return buffer == Buffer::accumulator ? 4 : 1;
}

Bytes AttentionBuffers::part_bytes(Index parts) const {
  const Bytes word = grain(Buffer::weight);
  return config_.bank_bytes(Buffer::weight) / parts / word * word;
}

// On macros, rows of an odd number of words meet every macro in turn.
Bytes AttentionBuffers::pitch(Buffer buffer, Bytes row) const {
  const bool padded = buffer == Buffer::weight ? pads_keys_ : config_.has_macros();
  return padded ? odd_words(row, config_.macros(buffer).word) : row;
}

// Of the weight buffer, whose pitch is no more than `room`.
Bytes AttentionBuffers::longest_row(Bytes room) const {
  const Bytes word = config_.macros(Buffer::weight).word;
  return pads_keys_ && room >= word ? ((room / word - 1) | 1) * word : room;
}

Index AttentionBuffers::most_keys(Index heads, Index parts) const {
  const Bytes room = part_bytes(parts);
  const Index turned = takes_weights_by_filter(config_) ? longest_row(room / (heads * depth_))
                                                        : longest_row(room / depth_) / heads;
  return std::min(turned, room / pitch(Buffer::weight, heads * depth_));
}

// Q lies as [token][sharer][head][column], so that a head's sharers are further positions of its
// product. One of K and V lies as [token][head][column], and the other is turned: K to
// [column][head][token], or for an engine that takes weights by filter, V to [head][column][token].
AttentionStrides AttentionBuffers::strides(AttentionInput input, const Dims& extent) const {
  const auto [tokens, sharers, heads, columns] = extent;
  if (input == AttentionInput::q) {
    // Heads that are narrower than a word have been given no room for padding.
    const Bytes padded = pitch(Buffer::input, heads * columns);
    const Bytes row = tokens * sharers * padded <= query_bytes_ ? padded : heads * columns;
    return {sharers * row, row, columns, 1};
  }
  const bool by_filter = takes_weights_by_filter(config_);
  if (input == AttentionInput::k && !by_filter)
    return {1, 0, tokens, pitch(Buffer::weight, heads * tokens)};
  if (input == AttentionInput::v && by_filter) {
    const Bytes row = pitch(Buffer::weight, tokens);
    return {1, 0, columns * row, row};
  }
  const Bytes row = pitch(Buffer::weight, heads * columns);
  return {row, row, columns, 1};
}

}  // namespace packsim
