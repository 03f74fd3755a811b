// Matrix products of different sizes. A large one is cut into blocks of its result. Neighbouring
// small ones lie together in DRAM, so they travel as one block and run as one bundle.
#include <cmath>

#include "sim/compiler/arithmetic.h"
#include "sim/compiler/deal.h"
#include "sim/compiler/lowerings.h"
#include "sim/compiler/tails.h"

namespace packsim {
namespace {

using Flat = std::array<Index, 3>;  // elements of the first operand, the second and the result

// A block of one product's result, or several products whole.
struct Task {
  Range members;
  Range rows;
  Range columns;
  Index depth = 1;  // of a block of the reduction
};

class Products {
 public:
  Products(const Workload& workload, const Step& step, const Layout& layout, Emitter& emitter)
      : workload_(workload),
        step_(step),
        layout_(layout),
        emitter_(emitter),
        sizes_(std::get<Vgemm>(step.op).sizes) {
    const Config& config = emitter.config();
    for (const auto& [m, k, n] : sizes_) {
      const Flat& at = starts_.back();
      starts_.push_back({at[0] + m * k, at[1] + k * n, at[2] + m * n});
    }
    const Index results = config.bank_bytes(Buffer::accumulator) /
                          (4 + size_of(workload.output(step).quantization.type));
    const Index width = config.engine.lane_count() * config.engine.columns();
    room_ = {
        config.bank_bytes(Buffer::input), config.bank_bytes(Buffer::weight),
        std::min(results, std::max(starts_.back()[2] / (8 * config.engines), 4 * width * width))};
    for (Index member = 0; member < std::ssize(sizes_); ++member) {
      if (starts_[member + 1][2] > starts_[member][2] && !join(member)) cut(member, width);
    }
    hands_ = deal(weights_, config.engines, step.techniques.balance);
  }

  Lowering lower(int engine, double& done) {
    for (const std::size_t index : hands_[engine]) {
      const Task& task = tasks_[index];
      const Address sums = emitter_.banks(engine, Buffer::accumulator).turn();
      const Index depth = sizes_[task.members.first][1];
      for (Index k = 0; k < ceil_div(depth, task.depth); ++k) {
        multiply(engine, task, block_of(k, task.depth, depth), sums);
        done += weights_[index].work / static_cast<double>(ceil_div(depth, task.depth));
        co_yield Pause{};
      }
      const auto [view, box] = block(task, 2, task.rows, task.columns);
      const double ratio = workload_.input(step_, 0).quantization.scale *
                           workload_.input(step_, 1).quantization.scale /
                           workload_.output(step_).quantization.scale;
      const Address results = sums + 4 * room_[2];
      emitter_.emit(engine, Requantise{.rows = box.extent[2],
                                       .columns = box.extent[3],
                                       .sums = sums,
                                       .to_steps = Multiplier::of(ratio),
                                       .finish = finish_of(workload_, step_),
                                       .results = results});
      emitter_.store(engine, results, view, box);
    }
  }

 private:
  bool fit(Range members) const {
    for (int i = 0; i < 3; ++i) {
      if (starts_[members.end()][i] - starts_[members.first][i] > room_[i]) return false;
    }
    return true;
  }
  Weight weight(Index member, Index outputs) const {
    const Index depth = round_up(sizes_[member][1], emitter_.config().engine.depth());
    return {static_cast<double>(outputs) * static_cast<double>(depth), member};
  }

  bool join(Index member) {
    if (!step_.techniques.fuse_tails || tasks_.empty()) return false;
    const Range members = Range::between(tasks_.back().members.first, member + 1);
    if (!fit(members)) return false;
    tasks_.back().members = members;
    weights_.back().work += weight(member, sizes_[member][0] * sizes_[member][2]).work;
    return true;
  }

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
      const Index square = std::max(static_cast<Index>(std::sqrt(room_[2])), room_[2] / m);
      columns = whole(std::min(square, std::max<Index>(room_[1] / std::min(k, pass), 1)), width, n);
      rows = even_block(
          m, std::min(room_[2] / columns, std::max<Index>(room_[0] / std::min(k, pass), 1)));
      depth = whole(std::min(room_[0] / rows, room_[1] / columns), pass, k);
    }
    for (Index i = 0; i < ceil_div(m, rows); ++i) {
      for (Index j = 0; j < ceil_div(n, columns); ++j) {
        const Task& task = tasks_.emplace_back(
            Task{{member, 1}, block_of(i, rows, m), block_of(j, columns, n), depth});
        weights_.push_back(weight(member, task.rows.count * task.columns.count));
      }
    }
  }

  // Of operand 0, 1 or 2, the result.
  std::pair<View, Box> block(const Task& task, int operand, Range rows, Range columns) const {
    const OperandId id = operand == 2 ? step_.output : step_.inputs[operand];
    const Index first = starts_[task.members.first][operand];
    Dims extent{1, 1, 1, starts_[task.members.end()][operand] - first};
    if (task.members.count > 1)
      return {layout_.strided(id, extent, {0, 0, 0, 1}, first), {.extent = extent}};
    const Index width = sizes_[task.members.first][operand == 0 ? 1 : 2];
    extent = {1, 1, extent[3] / width, width};
    return {
        layout_.strided(id, extent, {0, 0, width, 1}, first),
        {.origin = {0, 0, rows.first, columns.first}, .extent = {1, 1, rows.count, columns.count}}};
  }

  Place fetch(int engine, const Task& task, int operand, Range rows, Range columns) {
    const Buffer buffer = kBuffers[operand];
    const Banks::Use bank =
        emitter_.banks(engine, buffer).use({task.members.first, rows.first, columns.first});
    const auto [view, box] = block(task, operand, rows, columns);
    if (bank.fetch) emitter_.load(engine, view, box, {buffer, bank.address});
    return {buffer, bank.address};
  }

  void multiply(int engine, const Task& task, Range depth, Address sums) {
    const Place weights = fetch(engine, task, 1, depth, task.columns);
    const Place input = fetch(engine, task, 0, task.rows, depth);
    std::vector<Product> products;
    for (Index member = task.members.first; member < task.members.end(); ++member) {
      const auto [m, k, n] = task.members.count > 1
                                 ? sizes_[member]
                                 : Flat{task.rows.count, depth.count, task.columns.count};
      if (m * n == 0) continue;
      const auto within = [&](int operand) {
        return starts_[member][operand] - starts_[task.members.first][operand];
      };
      Product& p = products.emplace_back(matrix_product(1, m, k, n));
      p.input = source_of(workload_.input(step_, 0), {input.buffer, input.address + within(0)});
      p.weights =
          source_of(workload_.input(step_, 1), {weights.buffer, weights.address + within(1)});
      p.sums = sums + 4 * within(2);
      p.accumulate = depth.first > 0;
      p.tokens = {.real = m};
    }
    emit_products(emitter_, engine, products, step_.techniques);
  }

  const Workload& workload_;
  const Step& step_;
  const Layout& layout_;
  Emitter& emitter_;
  const std::vector<Flat>& sizes_;
  std::vector<Flat> starts_{Flat{}};
  Flat room_{};
  std::vector<Task> tasks_;
  std::vector<Weight> weights_;
  std::vector<std::vector<std::size_t>> hands_;
};

}  // namespace

Lowering lower_vgemm(const Workload& workload, const Step& step, const Layout& layout,
                     Emitter& emitter) {
  Products products(workload, step, layout, emitter);
  Lowering all = interleave(emitter.config().engines,
                            [&](int engine, double& done) { return products.lower(engine, done); });
  while (all.resume()) co_yield Pause{};
}

}  // namespace packsim
