// Matrix products of different sizes. A large one is cut into blocks of its result. Neighbouring
// small ones lie together in DRAM, so they travel as one block and run as one bundle.
#include <cmath>

#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/emit/load_balance.h"
#include "sim/compiler/emit/pitches.h"
#include "sim/compiler/lower/lane_packing.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/matrix_box.h"
#include "sim/program/schedule.h"
#include "sim/program/sections.h"

namespace packsim {
namespace {

// Of C = A B.
enum Matrix { kA, kB, kC };
using Elements = std::array<Index, 3>;  // by Matrix
using Sizes = std::array<Index, 3>;     // M, K and N

// A block of one product's result, or several products whole.
struct Task {
  Range members;
  Range rows;
  Range columns;
  Index depth = 1;  // of a block of the reduction
};

class Products {
 public:
  Products(const Vgemm& op, const StepContext& c)
      : workload_(c.workload),
        step_(c.step),
        layout_(c.layout),
        emitter_(c.emitter),
        sizes_(op.sizes) {
    const Config& config = c.config();
    for (const auto& [m, k, n] : sizes_) {
      const Elements& at = starts_.back();
      starts_.push_back({at[kA] + m * k, at[kB] + k * n, at[kC] + m * n});
    }
    const Bytes bank = config.bank_bytes(Buffer::accumulator);
    const Bytes size = size_of(c.output().quantization.type);
    Index results = bank / (4 + size);
    // On macros, the sums and the results each keep to their section.
    const Address section = config.has_macros() ? results_section(config) : 0;
    if (section > 0) results = std::min(section / 4, (bank - section) / size);
    const Index width = config.engine.lane_count() * config.engine.columns();
    // Results are kept small enough to give each engine several blocks.
    room_ = {
        config.bank_bytes(Buffer::input), config.bank_bytes(Buffer::weight),
        std::min(results, std::max(starts_.back()[kC] / (8 * config.engines), 4 * width * width))};
    results_at_ = std::max(4 * room_[kC], section);
    for (Index member = 0; member < std::ssize(sizes_); ++member) {
      if (starts_[member + 1][kC] > starts_[member][kC] && !join(member)) cut(member, width);
    }
    shares_ = share_out(task_sizes_, config.engines, c.step.techniques.balance);
  }

  Lowering lower(int engine, double& done) {
    for (const std::size_t index : shares_[engine]) {
      const Task& task = tasks_[index];
      const Address sums = emitter_.banks(engine, Buffer::accumulator).turn();
      const Index depth = sizes_[task.members.first][1];
      for (Index k = 0; k < ceil_div(depth, task.depth); ++k) {
        multiply(engine, task, block_of(k, task.depth, depth), sums);
        done += task_sizes_[index].work / static_cast<double>(ceil_div(depth, task.depth));
        co_yield Pause{};
      }
      const auto [view, box] = block(task, kC, task.rows, task.columns);
      const double ratio = workload_.input(step_, 0).quantization.scale *
                           workload_.input(step_, 1).quantization.scale /
                           workload_.result_scale(step_);
      const Address results = sums + results_at_;
      Requantise requantise = requantising(workload_, step_);
      requantise.rows = box.extent[2];
      requantise.columns = box.extent[3];
      requantise.sums = sums;
      requantise.to_output = Multiplier::of(ratio);
      requantise.results = results;
      emitter_.emit(engine, requantise);
      emitter_.store(engine, results, view, box);
    }
  }

 private:
  bool fit(Range members) const {
    for (const Matrix m : {kA, kB, kC}) {
      if (starts_[members.end()][m] - starts_[members.first][m] > room_[m]) return false;
    }
    return true;
  }
  TaskSize size_of_task(Index member, Index outputs) const {
    const Index depth = round_up(sizes_[member][1], emitter_.config().engine.depth());
    return {static_cast<double>(outputs) * static_cast<double>(depth), member};
  }

  // Adds a product to the task before it, if they fit the banks together.
  bool join(Index member) {
    if (!step_.techniques.fuse_tails || tasks_.empty()) return false;
    const Range members = Range::between(tasks_.back().members.first, member + 1);
    if (!fit(members)) return false;
    tasks_.back().members = members;
    task_sizes_.back().work += size_of_task(member, sizes_[member][0] * sizes_[member][2]).work;
    return true;
  }

  // Into blocks of the result that are about square, with whole sets of lanes and whole passes.
  void cut(Index member, Index width) {
    const auto [m, k, n] = sizes_[member];
    Index rows = m;
    Index columns = n;
    Index depth = k;
    if (!fit({member, 1})) {
      const Index pass = emitter_.config().engine.depth();
      const auto whole = [](Index size, Index grain, Index all) {
        return size >= all ? all : size > grain ? size - size % grain : size;
      };
      const Index square = std::max(static_cast<Index>(std::sqrt(room_[kC])), room_[kC] / m);
      columns =
          whole(std::min(square, std::max<Index>(room_[kB] / std::min(k, pass), 1)), width, n);
      rows = even_block(
          m, std::min(room_[kC] / columns, std::max<Index>(room_[kA] / std::min(k, pass), 1)));
      depth = whole(std::min(room_[kA] / rows, room_[kB] / columns), pass, k);
    }
    for (Index i = 0; i < ceil_div(m, rows); ++i) {
      for (Index j = 0; j < ceil_div(n, columns); ++j) {
        const Task& task = tasks_.emplace_back(
            Task{{member, 1}, block_of(i, rows, m), block_of(j, columns, n), depth});
        task_sizes_.push_back(size_of_task(member, task.rows.count * task.columns.count));
      }
    }
  }

  std::pair<View, Box> block(const Task& task, Matrix matrix, Range rows, Range columns) const {
    const OperandId id = matrix == kC ? step_.output : step_.inputs[matrix];
    const Index first = starts_[task.members.first][matrix];
    Dims extent{1, 1, 1, starts_[task.members.end()][matrix] - first};
    if (task.members.count > 1)
      return {layout_.strided(id, extent, {0, 0, 0, 1}, first), {.extent = extent}};
    const Index width = sizes_[task.members.first][matrix == kA ? 1 : 2];
    extent = {1, 1, extent[3] / width, width};
    return {layout_.strided(id, extent, {0, 0, width, 1}, first), matrix_box(rows, columns)};
  }

  Place fetch(int engine, const Task& task, Matrix matrix, Range rows, Range columns) {
    const Buffer buffer = kBuffers[matrix];
    const PingPong::Use bank =
        emitter_.banks(engine, buffer).use({task.members.first, rows.first, columns.first});
    const Place place{buffer, bank.address};
    if (!bank.fetch) return place;
    if (matrix == kB && takes_weights_by_filter(emitter_.config())) {
      load_turned(engine, task, rows, columns, place);
    } else {
      const auto [view, box] = block(task, matrix, rows, columns);
      emitter_.load(engine, view, box, place);
    }
    return place;
  }

  // Between the columns of a block of B that lies turned. One product alone may have room to pad.
  Bytes turned_pitch(const Task& task, Index depth) const {
    const Bytes padded = odd_words(depth, emitter_.config().macros(Buffer::weight).word);
    return task.members.count == 1 && padded * task.columns.count <= room_[kB] ? padded : depth;
  }

  // Each product's B is turned on its own.
  void load_turned(int engine, const Task& task, Range rows, Range columns, Place place) {
    for (Index member = task.members.first; member < task.members.end(); ++member) {
      const auto [m, k, n] = sizes_[member];
      if (m * n == 0) continue;
      const bool whole = task.members.count > 1;
      const auto [view, box] =
          block({{member, 1}}, kB, whole ? Range{0, k} : rows, whole ? Range{0, n} : columns);
      const Address within = starts_[member][kB] - starts_[task.members.first][kB];
      emitter_.load(engine, view, box, {place.buffer, place.address + within},
                    {0, 0, 1, turned_pitch(task, box.extent[2])});
    }
  }

  void multiply(int engine, const Task& task, Range depth, Address sums) {
    const Place weights = fetch(engine, task, kB, depth, task.columns);
    const Place input = fetch(engine, task, kA, task.rows, depth);
    std::vector<Product> products;
    for (Index member = task.members.first; member < task.members.end(); ++member) {
      const auto [m, k, n] = task.members.count > 1
                                 ? sizes_[member]
                                 : Sizes{task.rows.count, depth.count, task.columns.count};
      if (m * n == 0) continue;
      const auto within = [&](Matrix matrix) {
        return starts_[member][matrix] - starts_[task.members.first][matrix];
      };
      Product& p = products.emplace_back(matrix_product(1, m, k, n));
      p.input = source_of(workload_.input(step_, 0), {input.buffer, input.address + within(kA)});
      p.weights =
          source_of(workload_.input(step_, 1), {weights.buffer, weights.address + within(kB)});
      if (takes_weights_by_filter(emitter_.config())) p.by_filter = {k, turned_pitch(task, k), 0};
      p.sums = sums + 4 * within(kC);
      p.accumulate = depth.first > 0;
      p.tokens = {.real = m};
    }
    emit_products(emitter_, engine, products, step_.techniques);
  }

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  Emitter& emitter_;
  const std::vector<Sizes>& sizes_;
  std::vector<Elements> starts_{Elements{}};  // of each product, and the end of the last
  Elements room_{};                           // of a block in its bank
  Address results_at_ = 0;                    // in theirs
  std::vector<Task> tasks_;
  std::vector<TaskSize> task_sizes_;
  TasksByEngine shares_;
};

}  // namespace

Lowering lower(const Vgemm& op, StepContext c) {
  Products products(op, c);
  Lowering all = interleave(c.config().engines,
                            [&](int engine, double& done) { return products.lower(engine, done); });
  while (all.resume()) co_yield Pause{};
}

}  // namespace packsim
