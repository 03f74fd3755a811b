// How attention divides an engine's buffers, and the blocks in which a sequence then fits. Each
// region marked "banks" is there twice if the buffers are double.
//
//   input buffer    Q (banks)         P (banks)
//   weight buffer   K (banks)         V (banks)
//   accumulators    scores (banks)    int32, one for each score of a tile
//                   sums (banks)      int32, `depth` for each row of a tile
//                   row states        for kStates tiles
//                   results (banks)   8 bits, `depth` for each row
//                   fresh P           8 bits, one for each score; it is then sent to the inputs
//
// A row is one query of one query head. Here a "head" is one of K and V, and its "sharers" are the
// query heads that attend to it.
//
// On macros, units that work at once should do so in different sections. So each accumulator bank
// has its own scores, sums and states in its first section, and results and fresh P in its second.
#pragma once

#include "models/ops/attention.h"
#include "sim/compiler/emit/ping_pong.h"

namespace packsim {

// Of one sequence, with the rows of any absent tokens.
struct AttentionLengths {
  Index queries = 0;
  Index keys = 0;

  auto operator<=>(const AttentionLengths&) const = default;
};

// What a tile takes of the buffers.
struct TileSize {
  Index rows = 0;
  Index scores = 0;
  Index key_rows = 0;  // each one key of one head
};

// It has several sharers only with all queries, and several heads only with all sharers.
struct AttentionBlock {
  Index heads = 1;
  Index sharers = 1;
  Index queries = 1;
  Index keys = 1;  // if fewer than the sequence has, a pass of its own first finds the maxima
};

class AttentionBuffers {
 public:
  // The tiles that are between their first scores and their results at one time.
  static constexpr int kStates = 3;

  // Divides the accumulators between rows and scores as suits this batch.
  AttentionBuffers(const Config& config, const Attention& attention, const Ragged& batch,
                   Index head_size);

  // Of a head's columns, in a block.
  Index depth() const { return depth_; }
  AttentionBlock block(AttentionLengths lengths) const;
  // Of so many heads of a sequence, with all their sharers.
  TileSize whole_tile(AttentionLengths lengths, Index heads) const;
  // Of a tile of whole sequences.
  bool fits(const TileSize& tile) const;
  // The most rows of a tile that each see so many keys.
  Index most_rows(Index keys) const { return std::min(most_rows_, most_scores_ / keys); }

  PingPong queries() const { return half_of(Buffer::input, 0); }
  PingPong weights() const;
  PingPong keys() const { return half_of(Buffer::weight, 0); }
  PingPong values() const { return half_of(Buffer::weight, 1); }
  PingPong scores() const { return region(0, 4 * most_scores_); }
  PingPong sums() const { return region(sums_at(), 4 * most_rows_ * depth_); }
  Address state(Index tile) const;
  PingPong results() const { return region(results_at(), most_rows_ * depth_); }
  PingPong fresh_weights() const;
  // Of one bank of Q, P, K or V.
  Bytes operand_bytes(Buffer buffer) const { return config_.bank_bytes(buffer) / 2; }

 private:
  PingPong half_of(Buffer buffer, int which) const;
  // The copies of a region of the accumulators, from the first's address.
  PingPong region(Address first, Bytes size) const {
    return {config_.banks(), first,
            config_.has_macros() ? config_.bank_bytes(Buffer::accumulator) : size};
  }
  // Those of a region that lie side by side.
  Index copies_together() const { return config_.has_macros() ? 1 : config_.banks(); }
  Index states_together() const {
    return config_.has_macros() ? ceil_div(kStates, config_.banks()) : kStates;
  }
  Address sums_at() const { return 4 * copies_together() * most_scores_; }
  Address states_at() const { return sums_at() + 4 * copies_together() * most_rows_ * depth_; }
  Address results_at() const;
  // That rows and scores share, and what each takes of them.
  Bytes shared_bytes() const;
  Bytes bytes_per_row() const;
  Bytes bytes_per_score() const;

  void choose_depth();
  void choose_key_rows(const Ragged& queries, const Ragged& keys);
  void choose_division(const Ragged& queries, const Ragged& keys);
  void divide(Index eighths_for_rows);
  AttentionBlock block_of_rows(Index queries, Index most) const;
  AttentionBlock block_of_some_keys(AttentionLengths lengths) const;
  AttentionBlock block_of_all_keys(AttentionLengths lengths) const;
  double rough_cycles(AttentionLengths lengths, const AttentionBlock& block) const;

  const Config& config_;
  Index heads_;
  Index sharers_;
  Index head_size_;
  bool causal_;
  Index depth_;
  Index most_rows_ = 1;  // of a tile
  Index most_scores_ = 1;
  Index most_key_rows_ = 1;
};

}  // namespace packsim
