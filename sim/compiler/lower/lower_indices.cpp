// Steps that say where things are.
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/matrix_box.h"

namespace packsim {
namespace {

// Each engine takes an even share of the elements, a block at a time.
Lowering lower_triangle_indices(const TriangleIndices& op, StepContext c) {
  const Triangle triangle = op.triangle();
  const Config& config = c.config();
  const Index count = c.output().shape[1];
  const Bytes pair = 2 * size_of(op.type);
  const Index block =
      std::min(streaming_block(config, count * pair), config.bank_bytes(Buffer::accumulator)) /
      pair;
  for (Index done = 0; done < ceil_div(count, config.engines); done += block) {
    for (int engine = 0; engine < config.engines; ++engine) {
      const Range share = even_part(engine, config.engines, count);
      const Range elements = share.within({share.first + done, block});
      if (elements.count == 0) continue;
      const Address results = c.emitter.banks(engine, Buffer::accumulator).turn();
      c.emitter.emit(engine, Enumerate{triangle, elements, op.type, results});
      c.emitter.store(engine, results, c.layout.matrix(c.step.output, 2, count),
                      columns_box(2, elements));
    }
    co_yield Pause{};
  }
}

}  // namespace

// The accumulators hold the carry, a block of lengths, and their running sums, all int32.
Lowering lower(const Offsets& /*op*/, StepContext c) {
  const Index sequences = c.input().shape[0];
  const Index block = std::min(sequences, c.config().bank_bytes(Buffer::accumulator) / 8 - 1);
  for (Index i = 0; i < ceil_div(sequences, block); ++i) {
    const Range part = block_of(i, block, sequences);
    const RunningSum sum{
        .count = part.count, .first = i == 0, .values = 4, .results = 4 + 4 * block};
    c.emitter.load(0, c.layout.matrix(c.step.inputs[0], 1, sequences), columns_box(1, part),
                   {.address = sum.values});
    c.emitter.emit(0, sum);
    c.emitter.store(0, sum.results, c.layout.matrix(c.step.output, 1, sequences + 1),
                    columns_box(1, {part.first, part.count + 1}));
    co_yield Pause{};
  }
}

Lowering lower(const TriuIndices& op, StepContext c) { return lower_triangle_indices(op, c); }

Lowering lower(const TrilIndices& op, StepContext c) { return lower_triangle_indices(op, c); }

}  // namespace packsim
