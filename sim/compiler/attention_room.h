// How attention divides an engine's buffers, and the blocks in which a sequence then fits.
//
//   input         Q and P, each in two banks if the buffers are double
//   weight        K and V, likewise
//   accumulator   scores, sums and results, likewise; the rows' states; P as it is first written
#pragma once

#include "models/tensor/ragged.h"
#include "sim/compiler/banks.h"

namespace packsim {

struct AttentionBlock {
  Index heads = 1;
  Index queries = 1;
  Index keys = 1;  // if fewer than the sequence has, a pass of its own first finds the maxima
};

class AttentionRoom {
 public:
  // The tiles that are between their first scores and their results at one time.
  static constexpr int kStates = 3;

  // Divides the accumulators between rows and scores as suits this batch.
  AttentionRoom(const Config& config, const Ragged& batch, Index heads, Index head_size,
                bool causal);

  // Of a head's columns, in a block.
  Index depth() const { return depth_; }
  AttentionBlock block(Index length) const;
  // Whether a tile may have this many rows (queries x heads) and scores, with its keys x heads.
  bool fits(Index rows, Index scores, Index keys) const;
  // The most queries that end at `end` and fit a tile of one head with the keys before that.
  Index causal_queries(Index end) const { return std::min({end, rows_, scores_ / end}); }

  Banks queries() const { return part(Buffer::input, 0); }
  Banks weights() const { return part(Buffer::input, 1); }
  Banks keys() const { return part(Buffer::weight, 0); }
  Banks values() const { return part(Buffer::weight, 1); }
  Banks scores() const { return {config_.banks(), 0, 4 * scores_}; }
  Banks sums() const { return {config_.banks(), sums_at(), 4 * rows_ * depth_}; }
  Address state(Index tile) const;
  Banks results() const { return {config_.banks(), results_at(), rows_ * depth_}; }
  Address fresh_weights() const { return results_at() + config_.banks() * rows_ * depth_; }

 private:
  Bytes slot(Buffer buffer) const { return config_.bank_bytes(buffer) / 2; }
  Banks part(Buffer buffer, int which) const {
    return {config_.banks(), which * config_.banks() * slot(buffer), slot(buffer)};
  }
  Address sums_at() const { return 4 * config_.banks() * scores_; }
  Address states_at() const { return sums_at() + 4 * config_.banks() * rows_ * depth_; }
  Address results_at() const;
  Bytes row_bytes() const;
  void divide(Index eighths_for_rows);
  double cost(Index length, const AttentionBlock& block) const;

  const Config& config_;
  Index heads_;
  Index head_size_;
  bool causal_;
  Index depth_;
  Index rows_ = 1;    // the most of a tile
  Index scores_ = 1;  // likewise
};

}  // namespace packsim
