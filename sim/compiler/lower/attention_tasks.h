// Cuts attention into tasks, and shares them out among the engines. A task keeps its keys and
// values on chip, if they fit.
#pragma once

#include "models/ops/attention.h"
#include "models/tensor/triangle.h"
#include "sim/compiler/emit/load_balance.h"
#include "sim/compiler/lower/attention_buffers.h"

namespace packsim {

// Some queries of some heads of one sequence, or several short sequences whole.
struct AttentionTask {
  Range sequences;
  Range heads;    // of K and V
  Range sharers;  // among the query heads of each
  Range queries;
  AttentionBlock block;
};

class AttentionTasks {
 public:
  // What a row of scores costs besides its elements, in elements.
  static constexpr double kRowWork = 64;

  // The batch and the buffers must outlive it.
  AttentionTasks(Attention attention, const Ragged& batch, const AttentionBuffers& buffers,
                 const Techniques& techniques, Index engines);

  // In the order that it runs them.
  std::vector<AttentionTask> of_engine(int engine) const;
  AttentionLengths lengths(Index sequence) const {
    return {batch_.slot(sequence).count, attention_.key_batch(batch_).slot(sequence).count};
  }
  // The (query, key) pairs that attend.
  Triangle pairs(Index sequence) const { return attention_.pairs(batch_, sequence); }

 private:
  double work(Index sequence, Range queries, Index query_heads) const;
  double whole_work(Index sequence) const;
  TileSize whole_tile(Index sequence) const;
  bool join_last_task(Index sequence);
  void cut(Index sequence);

  Attention attention_;
  const Ragged& batch_;
  const AttentionBuffers& buffers_;
  double most_work_ = 0;  // of one task
  std::vector<AttentionTask> tasks_;
  std::vector<TaskSize> sizes_;
  std::optional<TileSize> last_tile_;  // if the last task is one tile of whole sequences
  TasksByEngine shares_;
};

}  // namespace packsim
