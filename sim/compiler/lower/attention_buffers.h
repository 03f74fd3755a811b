// Where attention's operands lie in an engine's buffers. Every bank is laid out alike:
//
//   input bank         Q, in two passes of two tiles; and then P
//   weight bank        K and V, in one, two or three equal parts
//   accumulator bank   scores      int32
//                      sums        int32, `depth` for each row
//                      states      of each row, for two tiles
//                      results     `depth` for each row
//                      fresh P     8 bits, one for each score; it is then sent to the inputs
//
// On macros the last two lie in the bank's second section, so that the transposer takes them
// without holding up the engine or the vector unit.
#pragma once

#include "sim/compiler/lower/attention_mapping.h"
#include "sim/program/actions.h"

namespace packsim {

enum class AttentionInput { q, k, v };  // in the order of the step's

// Of Q, K or V on chip, in bytes.
struct AttentionStrides {
  Bytes token = 0;
  Bytes sharer = 0;
  Bytes head = 0;
  Bytes column = 0;

  Dims dims() const { return {token, sharer, head, column}; }
};

class AttentionBuffers {
 public:
  // The config must outlive it.
  AttentionBuffers(const Config& config, const AttentionMapping& mapping);

  // Whether the inputs and the accumulators have room for the mapping's tile.
  bool hold_tile() const { return hold_tile_; }
  // The most keys of so many heads whose K, or V, fits one of the parts of a weight bank.
  Index most_keys(Index heads, Index parts) const;
  // Of a block with the axes (token, sharer, head, column).
  AttentionStrides strides(AttentionInput input, const Dims& extent) const;

  // Each takes a count of turns, with which the banks alternate.
  Address queries(Index turn, Index slot) const {
    return bank(Buffer::input, turn) + slot * query_bytes_;
  }
  Address weights(Index turn) const { return queries(turn, query_slots_); }
  Address keys(Index turn, Index part, Index parts) const {
    return bank(Buffer::weight, turn) + part * part_bytes(parts);
  }
  Address scores(Index turn) const { return bank(Buffer::accumulator, turn); }
  Address sums(Index turn) const { return scores(turn) + sums_at_; }
  Address state(Index turn) const {
    return scores(turn) + states_at_ + turn / config_.banks() % 2 * state_bytes_;
  }
  Address results(Index turn) const { return scores(turn) + results_at_; }
  Address fresh_weights(Index turn) const { return scores(turn) + fresh_weights_at_; }

 private:
  Address bank(Buffer buffer, Index turn) const {
    return turn % config_.banks() * config_.bank_bytes(buffer);
  }
  Bytes grain(Buffer buffer) const;
  Bytes part_bytes(Index parts) const;
  Bytes pitch(Buffer buffer, Bytes row) const;
  Bytes longest_row(Bytes room) const;

  const Config& config_;
  Index depth_;
  bool pads_keys_;
  Index query_slots_;
  Bytes query_bytes_ = 0;
  Bytes state_bytes_ = 0;
  Address sums_at_ = 0;
  Address states_at_ = 0;
  Address results_at_ = 0;
  Address fresh_weights_at_ = 0;
  bool hold_tile_ = false;
};

}  // namespace packsim
