#include "sim/compiler/lower/row_passes.h"

#include "sim/compiler/emit/arithmetic.h"

namespace packsim {
namespace {

struct RowsByColumns {
  Index rows = 1;
  Index columns = 1;
};

// As many columns as the banks allow, and then enough rows to stream.
RowsByColumns largest_row_block(const StepContext& c, RowsByColumns all) {
  const Config& config = c.config();
  const Bytes inputs = config.bank_bytes(Buffer::input);
  const Bytes results = config.bank_bytes(Buffer::accumulator);
  const Bytes parameters_each = std::max((c.step.weights ? 1 : 0) + (c.step.bias ? 4 : 0), 1);
  const Index columns = std::min({all.columns, inputs, results - Rows::kStateBytes,
                                  config.bank_bytes(Buffer::weight) / parameters_each});
  const Index enough = ceil_div(streaming_block(config, all.rows * all.columns), all.columns);
  return {std::min({enough, all.rows, inputs / columns, results / (columns + Rows::kStateBytes)}),
          columns};
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine outlives its arguments
Lowering lower_row_passes(StepContext c, std::vector<RowPass> passes) {
  const Index length = c.input().shape.back();
  const RowsByColumns all{element_count(c.input().shape) / length, length};
  const RowsByColumns full = largest_row_block(c, all);
  const View input = c.layout.matrix(c.step.inputs[0], all.rows, length);
  const View output = c.layout.matrix(c.step.output, all.rows, length);

  for (Index i = 0; i < ceil_div(all.rows, full.rows); ++i) {
    const auto engine = static_cast<int>(i % c.config().engines);
    const Range rows = block_of(i, full.rows, all.rows);
    // An accumulator bank holds the rows' states, and then their results.
    const Address state = c.emitter.banks(engine, Buffer::accumulator).turn();
    const Address results = state + full.rows * Rows::kStateBytes;
    for (const RowPass& pass : passes) {
      for (Index part = 0; part < ceil_div(length, full.columns); ++part) {
        const Range columns = block_of(part, full.columns, length);
        const Box box{.origin = {0, 0, rows.first, columns.first},
                      .extent = {1, 1, rows.count, columns.count}};
        const PingPong::Use bank = c.emitter.banks(engine, Buffer::input).use({i, part});
        const Place place{Buffer::input, bank.address};
        if (bank.fetch) c.emitter.load(engine, input, box, place);
        const Rows on_chip{source_of(c.input(), place), rows.count, columns.count, state};
        c.emitter.emit(engine, pass({engine, on_chip, columns, full.columns, results}));
        if (&pass == &passes.back()) c.emitter.store(engine, results, output, box);
        co_yield Pause{};
      }
    }
  }
}

RowParameters load_row_parameters(const StepContext& c, const RowBlock& block) {
  const PingPong::Use bank =
      c.emitter.banks(block.engine, Buffer::weight).use({block.columns.first});
  const Box box{.origin = {0, 0, 0, block.columns.first}, .extent = {1, 1, 1, block.columns.count}};
  const auto load = [&](std::optional<OperandId> id, Bytes offset) -> std::optional<Source> {
    if (!id) return std::nullopt;
    const Place place{Buffer::weight, bank.address + offset};
    if (bank.fetch)
      c.emitter.load(block.engine, c.layout.matrix(*id, 1, c.input().shape.back()), box, place);
    return source_of(c.workload.operands[*id], place);
  };
  return {load(c.step.weights, 0), load(c.step.bias, c.step.weights ? block.widest : 0)};
}

}  // namespace packsim
