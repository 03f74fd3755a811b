#include "sim/compiler/lower/attention_tasks.h"

#include <cmath>

namespace packsim {

AttentionTasks::AttentionTasks(Attention attention, const Ragged& batch,
                               const AttentionBuffers& buffers, const Techniques& techniques,
                               Index engines)
    : attention_(std::move(attention)), batch_(batch), buffers_(buffers) {
  // Tasks are cut until there are this many for each engine, as far as their tiles allow.
  constexpr double kTasksPerEngine = 4;
  double total = 0;
  for (Index s = 0; s < batch.sequences(); ++s) total += whole_work(s);
  const bool balanced = engines > 1 && techniques.balance;
  most_work_ = balanced ? total / kTasksPerEngine / static_cast<double>(engines) : total;

  for (Index s = 0; s < batch.sequences(); ++s) {
    if (lengths(s).queries == 0) {
      // A tile that reached across these keys would fetch them for nothing.
      if (lengths(s).keys > 0) last_tile_.reset();
      continue;
    }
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

double AttentionTasks::work(Index sequence, Range queries, Index query_heads) const {
  const Wide scores = pairs(sequence).before(queries.end()) - pairs(sequence).before(queries.first);
  return static_cast<double>(query_heads) *
         (static_cast<double>(scores) + kRowWork * static_cast<double>(queries.count));
}

double AttentionTasks::whole_work(Index sequence) const {
  return work(sequence, {0, lengths(sequence).queries}, attention_.heads);
}

TileSize AttentionTasks::whole_tile(Index sequence) const {
  return buffers_.whole_tile(lengths(sequence), attention_.key_heads());
}

// A short sequence joins the task before it, if they fit one tile.
bool AttentionTasks::join_last_task(Index sequence) {
  if (!last_tile_) return false;
  const TileSize own = whole_tile(sequence);
  const TileSize both{last_tile_->rows + own.rows, last_tile_->scores + own.scores,
                      last_tile_->key_rows + own.key_rows};
  const double all_work = sizes_.back().work + whole_work(sequence);
  if (!buffers_.fits(both) || all_work > most_work_) return false;
  tasks_.back().sequences = Range::between(tasks_.back().sequences.first, sequence + 1);
  sizes_.back().work = all_work;
  last_tile_ = both;
  return true;
}

// First by heads, since a task fetches its own K and V. If one head is still too much work, by its
// sharers; and then by queries, in parts of equal work.
void AttentionTasks::cut(Index sequence) {
  const Index heads = attention_.key_heads();
  const Index sharers = attention_.sharers();
  const Range all{0, lengths(sequence).queries};
  AttentionBlock block = buffers_.block(lengths(sequence));
  const auto heads_allowed = static_cast<Index>(most_work_ / work(sequence, all, sharers));
  block.heads = std::clamp<Index>(heads_allowed, 1, block.heads);
  const auto sharers_allowed = static_cast<Index>(most_work_ / work(sequence, all, 1));
  const Index task_sharers = even_block(sharers, std::max(sharers_allowed, block.sharers));
  const auto parts_needed =
      static_cast<Index>(std::ceil(work(sequence, all, block.heads * task_sharers) / most_work_));
  const Index parts = std::min(parts_needed, ceil_div(all.count, block.queries));

  for (Index h = 0; h < ceil_div(heads, block.heads); ++h) {
    for (Index s = 0; s < ceil_div(sharers, task_sharers); ++s) {
      for (Index part = 0; part < parts; ++part) {
        const AttentionTask task{.sequences = {sequence, 1},
                                 .heads = block_of(h, block.heads, heads),
                                 .sharers = block_of(s, task_sharers, sharers),
                                 .queries = pairs(sequence).even_rows(part, parts),
                                 .block = block};
        tasks_.push_back(task);
        sizes_.push_back(
            {work(sequence, task.queries, task.heads.count * task.sharers.count), sequence});
      }
    }
  }
  const bool one_tile = block.heads == heads && block.sharers == sharers &&
                        block.queries == all.count && block.keys == lengths(sequence).keys;
  last_tile_ = one_tile ? std::optional(whole_tile(sequence)) : std::nullopt;
}

}  // namespace packsim
