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
  Range heads;
  Range queries;
  AttentionBlock block;
};

class AttentionTasks {
 public:
  // What a row of scores costs besides its elements, in elements.
  static constexpr double kRowWork = 64;

  // The batch and the buffers must outlive it.
  AttentionTasks(const Attention& attention, const Ragged& batch, const AttentionBuffers& buffers,
                 const Techniques& techniques, Index engines);

  // In the order that it runs them.
  std::vector<AttentionTask> of_engine(int engine) const;
  // With the rows of any absent tokens.
  Index length(Index sequence) const { return batch_.slot(sequence).count; }
  // The (query, key) pairs that attend.
  Triangle pairs(Index sequence) const;

 private:
  // Of a tile of whole sequences.
  struct TileSize {
    Index rows = 0;
    Index scores = 0;
  };

  double work(Index sequence, Range queries, Index heads) const;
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
