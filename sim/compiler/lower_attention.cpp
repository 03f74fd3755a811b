// Cuts attention into tasks, deals them to the engines, and cuts each task into slices for its
// engine's pipeline. A task keeps its keys and values on chip, if they fit.
#include <cmath>

#include "sim/compiler/attention_pipeline.h"
#include "sim/compiler/deal.h"
#include "sim/compiler/lowerings.h"

namespace packsim {
namespace {

// What a row costs besides its scores, in scores.
constexpr double kRowWork = 64;
// Tasks are cut until there are this many for each engine, as far as their tiles allow.
constexpr double kTasksPerEngine = 4;

// Some queries of some heads of one sequence, or several short sequences whole.
struct Task {
  Range sequences;
  Range heads;
  Range queries;
  AttentionBlock block;
};

class Division {
 public:
  Division(const Workload& workload, const Step& step, const Config& config)
      : batch_(*step.sequences),
        attention_(std::get<Attention>(step.op)),
        techniques_(step.techniques),
        head_size_(workload.output(step).shape[1] / attention_.heads),
        room_(config, batch_, attention_.heads, head_size_, attention_.causal) {
    double total = 0;
    for (Index s = 0; s < batch_.sequences(); ++s)
      total += work(s, {0, length(s)}, attention_.heads);
    const bool shared = config.engines > 1 && techniques_.balance;
    const double most =
        shared ? total / kTasksPerEngine / static_cast<double>(config.engines) : total;
    for (Index s = 0; s < batch_.sequences(); ++s) {
      if (length(s) > 0 && !join(s, most)) cut(s, most);
    }
    hands_ = deal(weights_, config.engines, techniques_.balance);
  }

  const AttentionRoom& room() const { return room_; }

  Lowering lower(int engine, AttentionPipeline pipeline, double& done) const {
    for (const std::size_t index : hands_[engine]) {
      const Task& task = tasks_[index];
      for (Index end = task.queries.end(); end > task.queries.first;) {
        const Range queries = last_tile(task, end);
        for (Index block = 0; block < ceil_div(head_size_, room_.depth()); ++block) {
          const Index blocks = key_blocks(task, queries);
          for (Index i = blocks == 1 ? 1 : 0; i < 2 * blocks; ++i) {
            Slice slice = slice_of(task, queries, i % blocks);
            slice.columns = block_of(block, room_.depth(), head_size_);
            slice.weighs = i >= blocks;
            slice.finds_maxima = blocks == 1 || !slice.weighs;
            slice.ends_tile = i + 1 == 2 * blocks;
            for (const Slice::Part& part : slice.parts) {
              done += static_cast<double>(task.heads.count * part.queries.count) *
                      (static_cast<double>(part.keys.count) + kRowWork);
            }
            pipeline.push(std::move(slice));
            co_yield Pause{};
          }
        }
        end = queries.first;
      }
    }
    pipeline.flush();
  }

 private:
  Index length(Index sequence) const { return batch_.slot(sequence).count; }
  // Of the pairs that attend.
  Triangle pairs(Index sequence) const {
    return {length(sequence), length(sequence), {Side::lower, attention_.causal ? 0 : INT64_MAX}};
  }
  double work(Index sequence, Range queries, Index heads) const {
    const Wide scores =
        pairs(sequence).before(queries.end()) - pairs(sequence).before(queries.first);
    return static_cast<double>(heads) *
           (static_cast<double>(scores) + kRowWork * static_cast<double>(queries.count));
  }

  // Adds a short sequence to the task before, if they fit one tile.
  bool join(Index sequence, double most) {
    const Index heads = attention_.heads;
    const double more = work(sequence, {0, length(sequence)}, heads);
    rows_ += heads * length(sequence);
    scores_ += heads * length(sequence) * length(sequence);
    if (techniques_.fuse_tails && open_ && room_.fits(rows_, scores_, rows_) &&
        weights_.back().work + more <= most) {
      tasks_.back().sequences = Range::between(tasks_.back().sequences.first, sequence + 1);
      weights_.back().work += more;
      return true;
    }
    rows_ = heads * length(sequence);
    scores_ = rows_ * length(sequence);
    return false;
  }

  void cut(Index sequence, double most) {
    const Range all{0, length(sequence)};
    AttentionBlock block = room_.block(all.count);
    block.heads =
        std::clamp<Index>(static_cast<Index>(most / work(sequence, all, 1)), 1, block.heads);
    open_ =
        block.heads == attention_.heads && block.queries == all.count && block.keys == all.count;
    const Index parts =
        std::min(static_cast<Index>(std::ceil(work(sequence, all, block.heads) / most)),
                 ceil_div(all.count, block.queries));
    for (Index h = 0; h < ceil_div(attention_.heads, block.heads); ++h) {
      for (Index part = 0; part < parts; ++part) {
        const Task task{{sequence, 1},
                        block_of(h, block.heads, attention_.heads),
                        pairs(sequence).even_rows(part, parts),
                        block};
        tasks_.push_back(task);
        weights_.push_back({work(sequence, task.queries, task.heads.count), sequence});
      }
    }
  }

  // The queries of the tile that ends at `end`. Under a causal mask earlier tiles can be taller.
  Range last_tile(const Task& task, Index end) const {
    const bool grows = attention_.causal && task.block.heads == 1 && task.block.keys >= end;
    const Index count =
        even_block(end - task.queries.first,
                   std::max(grows ? room_.causal_queries(end) : 0, task.block.queries));
    return {end - count, count};
  }
  Index key_blocks(const Task& task, Range queries) const {
    return ceil_div(pairs(task.sequences.first).columns_of(queries).count, task.block.keys);
  }

  Slice slice_of(const Task& task, Range queries, Index key_block) const {
    const Index first = task.sequences.first;
    const Index row = batch_.slot(first).first;
    Slice slice{.heads = task.heads};
    if (task.sequences.count > 1) {
      for (Index s = first; s < task.sequences.end(); ++s) {
        if (length(s) > 0) slice.parts.push_back({s, {0, length(s)}, {0, length(s)}});
      }
      slice.query_rows = slice.key_rows =
          Range::between(row, batch_.slot(task.sequences.end() - 1).end());
      return slice;
    }
    const auto keys_of = [&](Range these) {
      return block_of(key_block, task.block.keys, pairs(first).columns_of(these).count);
    };
    slice.parts = {{first, queries, keys_of(queries)}};
    slice.query_rows = {row + queries.first, queries.count};
    slice.key_rows = keys_of(task.block.keys == length(first) ? task.queries : queries);
    slice.key_rows.first += row;
    return slice;
  }

  const Ragged& batch_;
  Attention attention_;
  Techniques techniques_;
  Index head_size_;
  AttentionRoom room_;
  std::vector<Task> tasks_;
  std::vector<Weight> weights_;
  std::vector<std::vector<std::size_t>> hands_;

  // Of the last task: whether it is one tile of whole sequences, and its size.
  bool open_ = false;
  Index rows_ = 0;
  Index scores_ = 0;
};

}  // namespace

Lowering lower_attention(const Workload& workload, const Step& step, const Layout& layout,
                         Emitter& emitter) {
  const Division division(workload, step, emitter.config());
  Lowering all = interleave(emitter.config().engines, [&](int engine, double& done) {
    return division.lower(engine, {workload, step, layout, division.room(), emitter, engine}, done);
  });
  while (all.resume()) co_yield Pause{};
}

}  // namespace packsim
