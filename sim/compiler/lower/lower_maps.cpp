// Steps on feature maps that stream through the vector unit or the transposer, a block at a time.
#include "models/tensor/errors.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/map_blocks.h"
#include "sim/compiler/window/block_slides.h"

namespace packsim {
namespace {

using BlockBytesNeeded = std::function<Bytes(const Dims& block)>;
// Emits all that brings a block's results to this address.
using BlockEmitter = std::function<void(int engine, const Box& block, Address results)>;

// `inputs` is what a block needs of an input bank.
// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine outlives its arguments
Lowering lower_map_blocks(StepContext c, BlockBytesNeeded inputs, BlockEmitter make_results) {
  const Config& config = c.config();
  const View& output = c.layout[c.step.output].stored;
  const MapBlocks blocks(config, output.extent, [&](const Dims& block) {
    return inputs(block) <= config.bank_bytes(Buffer::input) &&
           volume(block) * output.element <= config.bank_bytes(Buffer::accumulator);
  });
  for (Index i = 0; i < blocks.count(); ++i) {
    const auto engine = static_cast<int>(i % config.engines);
    const Address results = c.emitter.banks(engine, Buffer::accumulator).turn();
    make_results(engine, blocks[i], results);
    c.emitter.store(engine, results, output, blocks[i]);
    co_yield Pause{};
  }
}

Source load_input(const StepContext& c, int engine, const View& view, const Box& box) {
  const Place place{Buffer::input, c.emitter.banks(engine, Buffer::input).turn()};
  if (volume(box.extent) > 0) c.emitter.load(engine, view, box, place);
  return source_of(c.input(), place);
}

// One image of an [N,C,D,H,W] tensor, along (D, H, W, C).
View volume_view(const StepContext& c, OperandId id, Index image) {
  const Shape& shape = c.workload.operands[id].shape;
  const Shape strides = row_major_strides(shape);
  return c.layout.strided(id, {shape[2], shape[3], shape[4], shape[1]},
                          {strides[2], strides[3], 1, strides[1]}, image * strides[0]);
}

void pool_planes(const VolumePool& op, const StepContext& c, int engine, Index image, const Box& to,
                 Address results) {
  const auto& [depth, rows, columns] = op.slides;
  const std::array outputs{Range{to.origin[1], to.extent[1]}, Range{to.origin[2], to.extent[2]}};
  const Slide counted_planes = counted(depth, op.count_padding, {to.origin[0], 1});
  PoolWindows action{.average = op.average,
                     .partial = results + round_up(volume(to.extent), 4),
                     .divisor = {counted(rows, op.count_padding, outputs[0]),
                                 counted(columns, op.count_padding, outputs[1])},
                     .results = results,
                     .planes = 0,
                     .rescaling = pool_rescaling(c.workload, c.step)};
  for (Index k = 0; k < depth.kernel; ++k)
    action.planes += counted_planes.holds(counted_planes.source(0, k)) ? 1 : 0;
  for (Index k = 0; k < depth.kernel; ++k) {
    Box from = to;
    from.origin[0] = depth.source(to.origin[0], k);
    Windows& w = action.windows = {
        .rows = crop(narrowed(rows, outputs[0], {0, rows.kernel}), from, 1),
        .columns = crop(narrowed(columns, outputs[1], {0, columns.kernel}), from, 2),
        .groups = to.extent[3],
        .pitch = to.extent[3]};
    // A plane of padding is a block without rows.
    if (!depth.holds(from.origin[0])) w.rows.input = from.extent[1] = 0;
    action.input = load_input(c, engine, volume_view(c, c.step.inputs[0], image), from);
    action.first = k == 0;
    action.last = k + 1 == depth.kernel;
    c.emitter.emit(engine, action);
  }
}

}  // namespace

Lowering lower(const Resize& op, StepContext c) {
  const std::array<Sampling, 2> samplings = op.samplings(c.input().shape, c.output().shape);
  const auto inputs = [=](const Dims& block) {
    Index bytes = block[3];
    for (int a = 0; a < 2; ++a) {
      const Sampling& s = samplings[a];
      bytes *= std::min((((block[1 + a] - 1) * s.step) >> Sampling::kBits) + 3, s.input);
    }
    return bytes;
  };
  const double ratio = c.input().quantization.scale / c.output().quantization.scale;
  const Resample common{.samplings = samplings,
                        .to_output = Multiplier::of(ratio / (1 << 2 * Sampling::kWeightBits)),
                        .finish = finish_of(c.workload, c.step)};
  return lower_map_blocks(c, inputs, [=](int engine, const Box& to, Address results) {
    Resample action = common;
    action.from = action.to = to;
    for (int a = 1; a <= 2; ++a) {
      action.from.origin[a] = samplings[a - 1].at(to.origin[a]).first;
      action.from.extent[a] = samplings[a - 1].at(to.last(a)).second + 1 - action.from.origin[a];
    }
    action.input = load_input(c, engine, c.layout[c.step.inputs[0]].stored, action.from);
    action.results = results;
    c.emitter.emit(engine, action);
  });
}

Lowering lower(const Lrn& op, StepContext c) {
  const Index channels = c.input().shape[1];
  const auto inputs = [=](const Dims& block) {
    return block[1] * block[2] * std::min(block[3] + op.size - 1, channels);
  };
  const ResponseDamping damping =
      op.damping(c.input().quantization.scale, c.output().quantization.scale);
  return lower_map_blocks(c, inputs, [=](int engine, const Box& to, Address results) {
    const Range held =
        Range{to.origin[3] - op.before(), to.extent[3] + op.size - 1}.within({0, channels});
    Box from = to;
    from.origin[3] = held.first;
    from.extent[3] = held.count;
    const Source input = load_input(c, engine, c.layout[c.step.inputs[0]].stored, from);
    c.emitter.emit(engine, LocalResponse{input,
                                         to.extent[1] * to.extent[2],
                                         held.count,
                                         {to.origin[3] - held.first, to.extent[3]},
                                         {-op.before(), op.size},
                                         damping,
                                         finish_of(c.workload, c.step),
                                         results});
  });
}

// The transposer puts each phase's part of a block into its places, so DRAM sees only long runs.
Lowering lower(const Interleave& op, StepContext c) {
  const auto no_inputs = [](const Dims& /*block*/) { return Bytes{0}; };
  return lower_map_blocks(c, no_inputs, [=](int engine, const Box& to, Address results) {
    const std::array phases{std::ssize(op.skipped[0]), std::ssize(op.skipped[1])};
    const Dims dense = dense_strides(to.extent, size_of(c.output().quantization.type));
    const Dims spread{dense[0], phases[0] * dense[1], phases[1] * dense[2], dense[3]};
    for (Index y = 0; y < std::min(phases[0], to.extent[1]); ++y) {
      for (Index x = 0; x < std::min(phases[1], to.extent[2]); ++x) {
        Box from = to;
        Index phase = 0;
        for (int a = 0; a < 2; ++a) {
          const Index within = a == 0 ? y : x;
          const Index first = to.origin[1 + a] + within;
          from.origin[1 + a] = op.skipped[a][first % phases[a]] + first / phases[a];
          from.extent[1 + a] = ceil_div(to.extent[1 + a] - within, phases[a]);
          phase = phase * phases[a] + first % phases[a];
        }
        c.emitter.load(engine, c.layout[c.step.inputs[phase]].stored, from,
                       {.address = results + y * dense[1] + x * dense[2]}, spread);
      }
    }
  });
}

// The images of a block are the output's planes. A window comes a plane at a time, and the
// accumulators hold its results and then its partial sums.
Lowering lower(const VolumePool& op, StepContext c) {
  const Config& config = c.config();
  const Shape& out = c.output().shape;
  const auto fits = [&](const Dims& block) {
    const Bytes input = input_span(op.slides[1], block[1], op.slides[1].kernel) *
                        input_span(op.slides[2], block[2], op.slides[2].kernel) * block[3];
    return input <= config.bank_bytes(Buffer::input) &&
           5 * volume(block) + 3 <= config.bank_bytes(Buffer::accumulator);
  };
  if (!fits({1, 1, 1, 1}))
    throw InputError(c.step.origin +
                     ": one plane of its window does not fit an input bank; make it smaller, or "
                     "the buffer larger");
  const MapBlocks blocks(config, {out[0] * out[2], out[3], out[4], out[1]}, fits);
  for (Index i = 0; i < blocks.count(); ++i) {
    const auto engine = static_cast<int>(i % config.engines);
    const Address results = c.emitter.banks(engine, Buffer::accumulator).turn();
    Box to = blocks[i];
    const Index image = to.origin[0] / out[2];
    to.origin[0] %= out[2];
    pool_planes(op, c, engine, image, to, results);
    c.emitter.store(engine, results, volume_view(c, c.step.output, image), to);
    co_yield Pause{};
  }
}

}  // namespace packsim
