// Steps that move the rows of tokens: into and out of their slots, into a cache, and from a table.
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/matrix_box.h"

namespace packsim {
namespace {

// A block at a time, through the accumulators.
Lowering lower_token_moves(StepContext c) {
  const Config& config = c.config();
  const Ragged& batch = *c.step.sequences;
  const Index width = c.output().shape[1];
  const Bytes size = size_of(c.output().quantization.type);
  const Index block = std::min(streaming_block(config, batch.tokens() * width * size),
                               config.bank_bytes(Buffer::accumulator)) /
                      size;
  const auto flat = [&](OperandId id) {
    return c.layout.matrix(id, 1, element_count(c.workload.operands[id].shape));
  };
  const View from = flat(c.step.inputs[0]);
  const View to = flat(c.step.output);
  Index turn = 0;
  for (Index s = 0; s < batch.sequences(); ++s) {
    const auto [source, target] = token_move(c.step, s, width);
    for (Index i = 0; i < ceil_div(source.count, block); ++i) {
      const Range part = block_of(i, block, source.count);
      const auto engine = static_cast<int>(turn++ % config.engines);
      const Address bank = c.emitter.banks(engine, Buffer::accumulator).turn();
      c.emitter.load(engine, from, columns_box(1, {source.first + part.first, part.count}),
                     {.address = bank});
      c.emitter.store(engine, bank, to, columns_box(1, {target + part.first, part.count}));
      co_yield Pause{};
    }
  }
}

}  // namespace

Lowering lower(const PadTokens& /*op*/, StepContext c) { return lower_token_moves(c); }

Lowering lower(const UnpadTokens& /*op*/, StepContext c) { return lower_token_moves(c); }

// A few new tokens of each of many sequences come in one load, and leave in a store for each.
Lowering lower(const AppendTokens& op, StepContext c) {
  const Ragged& batch = *c.step.sequences;
  const Index width = c.output().shape[1];
  const Bytes room = std::min(streaming_block(c.config(), batch.rows() * width),
                              c.config().bank_bytes(Buffer::accumulator));
  const Index block_columns = std::min(width, room);
  const Index block_rows = room / block_columns;
  const View from = c.layout.matrix(c.step.inputs[1], batch.rows(), width);
  const View to = c.layout.matrix(c.step.output, op.cache->rows(), width);
  const Index across = ceil_div(width, block_columns);
  for (Index i = 0; i < ceil_div(batch.rows(), block_rows) * across; ++i) {
    const Range rows = block_of(i / across, block_rows, batch.rows());
    const Range columns = block_of(i % across, block_columns, width);
    if (batch.tokens_in(rows) == 0) continue;
    const auto engine = static_cast<int>(i % c.config().engines);
    const Address bank = c.emitter.banks(engine, Buffer::accumulator).turn();
    c.emitter.load(engine, from, matrix_box(rows, columns), {.address = bank});
    for (Index s = batch.sequence_at(rows.first); s <= batch.sequence_at(rows.end() - 1); ++s) {
      const Range own = rows.within({batch.slot(s).first, batch.length(s)});
      if (own.count == 0) continue;
      const Index target = op.first_new_row(batch, s) + own.first - batch.slot(s).first;
      c.emitter.store(engine, bank + (own.first - rows.first) * columns.count, to,
                      matrix_box({target, own.count}, columns));
    }
    co_yield Pause{};
  }
}

// Each row of the table is a load and a rescaling of its own, whose command has the row's scale.
Lowering lower(const Embedding& op, StepContext c) {
  const Config& config = c.config();
  const Operand& table = c.workload.operands[c.step.weights.value()];
  const Index count = std::ssize(op.indices);
  const View from = c.layout.matrix(c.step.weights.value(), op.vocabulary, op.features);
  const View to = c.layout.matrix(c.step.output, count, op.features);
  const Index room = std::min({streaming_block(config, count * op.features),
                               config.bank_bytes(Buffer::input) / from.element,
                               config.bank_bytes(Buffer::accumulator) / to.element});
  const Index block_columns = std::min(op.features, room);
  const Index block_rows = room / block_columns;
  const Index across = ceil_div(op.features, block_columns);
  Combine rescale{.operands = {source_of(table)}, .finish = finish_of(c.workload, c.step)};
  for (Index i = 0; i < ceil_div(count, block_rows) * across; ++i) {
    const Range rows = block_of(i / across, block_rows, count);
    const Range columns = block_of(i % across, block_columns, op.features);
    const auto engine = static_cast<int>(i % config.engines);
    const Address inputs = c.emitter.banks(engine, Buffer::input).turn();
    const Address results = c.emitter.banks(engine, Buffer::accumulator).turn();
    rescale.extent = rescale.extents[0] = {1, 1, 1, columns.count};
    for (Index row = 0; row < rows.count; ++row) {
      const Index index = op.indices[rows.first + row];
      rescale.operands[0].place = {Buffer::input, inputs + row * columns.count * from.element};
      rescale.scales.to_output =
          Multiplier::of(table.scale(index) / c.workload.result_scale(c.step));
      rescale.results = results + row * columns.count * to.element;
      c.emitter.load(engine, from, matrix_box({index, 1}, columns), rescale.operands[0].place);
      c.emitter.emit(engine, rescale);
    }
    c.emitter.store(engine, results, to, matrix_box(rows, columns));
    co_yield Pause{};
  }
}

std::pair<Range, Index> token_move(const Step& step, Index sequence, Index width) {
  const Ragged& batch = *step.sequences;
  Index source = batch.tokens_before(sequence) * width;
  Index target = batch.slot(sequence).first * width;
  if (step.is<UnpadTokens>()) std::swap(source, target);
  return {{source, batch.length(sequence) * width}, target};
}

}  // namespace packsim
