// Steps that say where things are, or move tokens by a table of that.
#include "sim/compiler/lowerings.h"

namespace packsim {
namespace {

Box columns_box(Index rows, Range columns) {
  return {.origin = {0, 0, 0, columns.first}, .extent = {1, 1, rows, columns.count}};
}

}  // namespace

Lowering lower_offsets(const Workload& workload, const Step& step, const Layout& layout,
                       Emitter& emitter) {
  const Index sequences = workload.input(step).shape[0];
  const Index block =
      std::min(sequences, emitter.config().buffer_bytes(Buffer::accumulator) / 8 - 1);
  for (Index i = 0; i < ceil_div(sequences, block); ++i) {
    const Range part = block_of(i, block, sequences);
    const RunningSum sum{
        .count = part.count, .first = i == 0, .values = 4, .results = 4 + 4 * block};
    emitter.load(0, layout.matrix(step.inputs[0], 1, sequences), columns_box(1, part),
                 {.address = sum.values});
    emitter.emit(0, sum);
    emitter.store(0, sum.results, layout.matrix(step.output, 1, sequences + 1),
                  columns_box(1, {part.first, part.count + 1}));
    co_yield Pause{};
  }
}

// Each engine takes an even share of the elements, a block at a time.
Lowering lower_indices(const Workload& workload, const Step& step, const Layout& layout,
                       Emitter& emitter) {
  const auto& [triangle, type] = std::get<TriangleIndices>(step.op);
  const Config& config = emitter.config();
  const Index count = workload.output(step).shape[1];
  const Bytes pair = 2 * size_of(type);
  const Index block =
      std::min(streaming_block(config, count * pair), config.bank_bytes(Buffer::accumulator)) /
      pair;
  for (Index done = 0; done < ceil_div(count, config.engines); done += block) {
    for (int engine = 0; engine < config.engines; ++engine) {
      const Range share = even_part(engine, config.engines, count);
      const Range elements = share.within({share.first + done, block});
      if (elements.count == 0) continue;
      const Address results = emitter.banks(engine, Buffer::accumulator).turn();
      emitter.emit(engine, Enumerate{triangle, elements, type, results});
      emitter.store(engine, results, layout.matrix(step.output, 2, count),
                    columns_box(2, elements));
    }
    co_yield Pause{};
  }
}

Lowering lower_padding(const Workload& workload, const Step& step, const Layout& layout,
                       Emitter& emitter) {
  const Config& config = emitter.config();
  const Ragged& batch = *step.sequences;
  const Index width = workload.output(step).shape[1];
  const Index block = std::min(streaming_block(config, batch.tokens() * width),
                               config.bank_bytes(Buffer::accumulator));
  const View from = layout.matrix(step.inputs[0], 1, workload.input(step).bytes());
  const View to = layout.matrix(step.output, 1, workload.output(step).bytes());
  Index turn = 0;
  for (Index s = 0; s < batch.sequences(); ++s) {
    const auto [source, target] = token_move(step, s, width);
    for (Index i = 0; i < ceil_div(source.count, block); ++i) {
      const Range part = block_of(i, block, source.count);
      const auto engine = static_cast<int>(turn++ % config.engines);
      const Address bank = emitter.banks(engine, Buffer::accumulator).turn();
      emitter.load(engine, from, columns_box(1, {source.first + part.first, part.count}),
                   {.address = bank});
      emitter.store(engine, bank, to, columns_box(1, {target + part.first, part.count}));
      co_yield Pause{};
    }
  }
}

std::pair<Range, Index> token_move(const Step& step, Index sequence, Index width) {
  const Ragged& batch = *step.sequences;
  Index source = batch.tokens_before(sequence) * width;
  Index target = batch.slot(sequence).first * width;
  if (is_any<Unpad>(step.op)) std::swap(source, target);
  return {{source, batch.length(sequence) * width}, target};
}

}  // namespace packsim
