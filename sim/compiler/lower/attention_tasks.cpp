#include "sim/compiler/lower/attention_tasks.h"

#include <cmath>

namespace packsim {

AttentionTasks::AttentionTasks(const Attention& attention, const Ragged& batch,
                               const AttentionBuffers& buffers, const Techniques& techniques,
                               Index engines)
    : attention_(attention), batch_(batch), buffers_(buffers) {
  // Tasks are cut until there are this many for each engine, as far as their tiles allow.
  constexpr double kTasksPerEngine = 4;
  double total = 0;
  for (Index s = 0; s < batch.sequences(); ++s) total += work(s, {0, length(s)}, attention.heads);
  const bool balanced = engines > 1 && techniques.balance;
  most_work_ = balanced ? total / kTasksPerEngine / static_cast<double>(engines) : total;

  for (Index s = 0; s < batch.sequences(); ++s) {
    if (length(s) == 0) continue;
    const bool joined = techniques.fuse_tails && join_last_task(s);
    if (!joined) cut(s);
  }
  shares_ = share_out(sizes_, engines, techniques.balance);
}

std::vector<AttentionTask> AttentionTasks::of_engine(int engine) const {
  std::vector<AttentionTask> own;
  for (const std::size_t index : shares_[engine]) own.push_back(tasks_[index]);
  return own;
}

Triangle AttentionTasks::pairs(Index sequence) const {
  return {length(sequence), length(sequence), {Side::lower, attention_.causal ? 0 : INT64_MAX}};
}

double AttentionTasks::work(Index sequence, Range queries, Index heads) const {
  const Wide scores = pairs(sequence).before(queries.end()) - pairs(sequence).before(queries.first);
  return static_cast<double>(heads) *
         (static_cast<double>(scores) + kRowWork * static_cast<double>(queries.count));
}

AttentionTasks::TileSize AttentionTasks::whole_tile(Index sequence) const {
  const Index rows = attention_.heads * length(sequence);
  return {rows, rows * length(sequence)};
}

// A short sequence joins the task before it, if they fit one tile.
bool AttentionTasks::join_last_task(Index sequence) {
  if (!last_tile_) return false;
  const TileSize own = whole_tile(sequence);
  const TileSize both{last_tile_->rows + own.rows, last_tile_->scores + own.scores};
  const double all_work =
      sizes_.back().work + work(sequence, {0, length(sequence)}, attention_.heads);
  if (!buffers_.fits(both.rows, both.scores) || all_work > most_work_) return false;
  tasks_.back().sequences = Range::between(tasks_.back().sequences.first, sequence + 1);
  sizes_.back().work = all_work;
  last_tile_ = both;
  return true;
}

// First by heads. If one head is still too much work, by queries, in parts of equal work.
void AttentionTasks::cut(Index sequence) {
  const Range all{0, length(sequence)};
  AttentionBlock block = buffers_.block(all.count);
  const auto heads_allowed = static_cast<Index>(most_work_ / work(sequence, all, 1));
  block.heads = std::clamp<Index>(heads_allowed, 1, block.heads);
  const auto parts_needed =
      static_cast<Index>(std::ceil(work(sequence, all, block.heads) / most_work_));
  const Index parts = std::min(parts_needed, ceil_div(all.count, block.queries));

  for (Index h = 0; h < ceil_div(attention_.heads, block.heads); ++h) {
    for (Index part = 0; part < parts; ++part) {
      const AttentionTask task{.sequences = {sequence, 1},
                               .heads = block_of(h, block.heads, attention_.heads),
                               .queries = pairs(sequence).even_rows(part, parts),
                               .block = block};
      tasks_.push_back(task);
      sizes_.push_back({work(sequence, task.queries, task.heads.count), sequence});
    }
  }
  const bool one_tile =
      block.heads == attention_.heads && block.queries == all.count && block.keys == all.count;
  last_tile_ = one_tile ? std::optional(whole_tile(sequence)) : std::nullopt;
}

}  // namespace packsim
