#include "sim/compiler/lower/row_passes.h"

#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/matrix_box.h"

namespace packsim {
namespace {

// Consecutive indices of some axes that count as one.
struct AxesPart {
  Range flat;
  Range outer;       // along the last axis but one
  Range inner;       // along the last
  Index offset = 0;  // in the tensor, from the axes before those
};

// Cuts such axes into blocks of at most `most` indices. A block spans the last axis before it grows
// along the one before.
class AxesBlocks {
 public:
  AxesBlocks(std::vector<RowAxes::Axis> axes, Index most, Index most_outer = INT64_MAX)
      : axes_(std::move(axes)) {
    inner_ = std::min(most, axes_.back().extent);
    outer_ = std::min(
        {std::max<Index>(most / axes_.back().extent, 1), axes_.end()[-2].extent, most_outer});
    for (const RowAxes::Axis& axis : axes_) counts_.push_back(axis.extent);
    counts_.back() = ceil_div(counts_.back(), inner_);
    counts_.end()[-2] = ceil_div(counts_.end()[-2], outer_);
  }

  Index count() const { return element_count(counts_); }
  Index full() const { return outer_ * inner_; }
  Index outer_block() const { return outer_; }

  AxesPart operator[](Index i) const {
    Shape at = coordinates(counts_, i);
    AxesPart part{.outer = block_of(at.end()[-2], outer_, axes_.end()[-2].extent),
                  .inner = block_of(at.back(), inner_, axes_.back().extent)};
    at.end()[-2] = part.outer.first;
    at.back() = part.inner.first;
    part.flat.count = part.outer.count * part.inner.count;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      part.flat.first = part.flat.first * axes_[a].extent + at[a];
      if (a + 2 < axes_.size()) part.offset += at[a] * axes_[a].stride;
    }
    return part;
  }

 private:
  std::vector<RowAxes::Axis> axes_;
  Index inner_ = 1;
  Index outer_ = 1;
  Shape counts_;
};

Dims of_last_axes(const RowAxes& axes, Index RowAxes::Axis::*field) {
  return {axes.rows.end()[-2].*field, axes.rows.back().*field, axes.columns.end()[-2].*field,
          axes.columns.back().*field};
}

Bytes weight_size(const StepContext& c) {
  return c.step.weights ? size_of(c.workload.operands[*c.step.weights].quantization.type) : 0;
}

// Of the rows, and of the columns: as many columns as the banks allow, and then enough rows to
// stream. Where DRAM has the rows side by side, a block first takes a long run of those.
std::pair<AxesBlocks, AxesBlocks> largest_row_blocks(const StepContext& c, const RowWork& work) {
  constexpr Index kLongRun = 64;
  const Config& config = c.config();
  const Index inputs = config.bank_bytes(Buffer::input) / size_of(c.input().quantization.type);
  const Bytes results = config.bank_bytes(Buffer::accumulator);
  const Index parameters = config.bank_bytes(Buffer::weight) /
                           std::max<Bytes>(weight_size(c) + (c.step.bias ? 4 : 0), 1);
  const Bytes result = size_of(c.output().quantization.type);
  const RowAxes::Axis beside = work.axes.rows.back();
  const Index fewest_rows =
      beside.stride == 1 ? std::min({beside.extent, kLongRun, results / 64}) : 1;

  Index most = inputs / fewest_rows;
  if (!work.summary) most = std::min(most, (results / fewest_rows - Rows::kStateBytes) / result);
  if (!work.summary && !work.parameters_by_run) most = std::min(most, parameters);
  const AxesBlocks columns(work.axes.columns, std::max<Index>(most, 1), parameters);

  Index length = 1;
  for (const RowAxes::Axis& axis : work.axes.columns) length *= axis.extent;
  const Index enough = std::max(
      ceil_div(streaming_block(config, element_count(c.input().shape)), length), fewest_rows);
  const Bytes row_results = result * (work.summary ? 1 : columns.full());
  Index rows =
      std::min({enough, inputs / columns.full(), results / (row_results + Rows::kStateBytes)});
  if (work.parameters_by_run) rows = std::min(rows, parameters / columns.outer_block());
  return {AxesBlocks(work.axes.rows, rows), columns};
}

}  // namespace

RowAxes row_axes(const Shape& shape, const std::vector<bool>& along_a_row) {
  const Shape strides = row_major_strides(shape);
  RowAxes axes{.rows = {{}, {}}, .columns = {{}, {}}};
  for (std::size_t a = 0; a < shape.size(); ++a) {
    if (shape[a] == 1) continue;
    std::vector<RowAxes::Axis>& own = along_a_row[a] ? axes.columns : axes.rows;
    if (own.back().stride != shape[a] * strides[a]) own.emplace_back();
    own.back() = {own.back().extent * shape[a], strides[a]};
  }
  return axes;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine outlives its arguments
Lowering lower_row_passes(StepContext c, RowWork work) {
  const auto [rows, columns] = largest_row_blocks(c, work);
  const Index widest =
      work.parameters_by_run ? rows.full() * columns.outer_block() : columns.full();
  for (Index i = 0; i < rows.count(); ++i) {
    const auto engine = static_cast<int>(i % c.config().engines);
    const AxesPart some = rows[i];
    // An accumulator bank holds the rows' states, and then their results.
    const Address state = c.emitter.banks(engine, Buffer::accumulator).turn();
    RowBlock block{.engine = engine,
                   .first_row = some.flat.first,
                   .widest = widest,
                   .results = state + rows.full() * Rows::kStateBytes};
    for (const RowPass& pass : work.passes) {
      for (Index j = 0; j < columns.count(); ++j) {
        const AxesPart part = columns[j];
        const auto view_of = [&](OperandId id) {
          return c.layout.strided(id, of_last_axes(work.axes, &RowAxes::Axis::extent),
                                  of_last_axes(work.axes, &RowAxes::Axis::stride),
                                  some.offset + part.offset);
        };
        const Box box{
            .origin = {some.outer.first, some.inner.first, part.outer.first, part.inner.first},
            .extent = {some.outer.count, some.inner.count, part.outer.count, part.inner.count}};
        const PingPong::Use bank = c.emitter.banks(engine, Buffer::input).use({i, j});
        const Place place{Buffer::input, bank.address};
        if (bank.fetch) c.emitter.load(engine, view_of(c.step.inputs[0]), box, place);
        block.rows = {source_of(c.input(), place), some.flat.count, part.flat.count, state};
        block.columns = part.flat;
        block.run = part.inner.count;
        c.emitter.emit(engine, pass(block));
        if (&pass == &work.passes.back() && !work.summary)
          c.emitter.store(engine, block.results, view_of(c.step.output), box);
        co_yield Pause{};
      }
    }
    if (!work.summary) continue;
    c.emitter.emit(engine, work.summary(block));
    c.emitter.store(engine, block.results,
                    c.layout.matrix(c.step.output, 1, element_count(c.output().shape)),
                    columns_box(1, some.flat));
  }
}

RowParameters load_row_parameters(const StepContext& c, const RowBlock& block,
                                  std::array<Index, 2> size, const Box& box) {
  const PingPong::Use bank =
      c.emitter.banks(block.engine, Buffer::weight).use({box.origin[2], box.origin[3]});
  const auto load = [&](std::optional<OperandId> id, Bytes offset) -> std::optional<Source> {
    if (!id) return std::nullopt;
    const Place place{Buffer::weight, bank.address + offset};
    if (bank.fetch)
      c.emitter.load(block.engine, c.layout.matrix(*id, size[0], size[1]), box, place);
    return source_of(c.workload.operands[*id], place);
  };
  return {load(c.step.weights, 0), load(c.step.bias, weight_size(c) * block.widest)};
}

}  // namespace packsim
