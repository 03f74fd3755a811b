#include "sim/compiler/window/sample.h"

#include "models/tensor/random.h"
#include "sim/compiler/window/outer_loops.h"

namespace packsim {
namespace {

constexpr Index kStretches = 32;
// A stretch begins out of step with DRAM's rows. Its rounds, and its blocks of the reduction, must
// be enough to dwarf that.
constexpr Index kFewestRounds = 16;
constexpr Index kFewestReductions = 64;

}  // namespace

std::optional<StageSample> sample_of(const WindowTask& task, double effort) {
  const WindowShape& shape = task.shape;
  const OuterLoops rounds(shape, task.mapping);
  const double wanted = static_cast<double>(rounds.size()) * std::min(effort / task.effort, 1.0);
  Index length =
      std::max({static_cast<Index>(wanted) / kStretches, kFewestRounds,
                ceil_div(kFewestReductions, BlockCounts(shape, task.mapping).reductions())});
  // Whole turns of the inner loop have its edge blocks in their true share.
  const Index grain = rounds.inner() <= 2 * length ? rounds.inner() : 1;
  length = round_up(length, grain);
  if (shape.diagonal || 2 * kStretches * length > rounds.size()) return std::nullopt;

  StageSample sample{.all_outputs = shape.images * shape.rows.output * shape.columns.output *
                                    shape.groups * shape.filters};
  // One from each part of the stage. Even steps could keep meeting the same edge of a map.
  const RandomStream places;
  for (Index i = 0; i < kStretches; ++i) {
    const Range part = even_part(i, kStretches, rounds.size() / grain);
    const Index room = part.count - length / grain + 1;
    const Range stretch{(part.first + static_cast<Index>(places.word(i) % room)) * grain, length};
    sample.stretches.push_back(stretch);
    for (Index round = stretch.first; round < stretch.end(); ++round) {
      for (const Portion& portion : rounds[round].portions) sample.outputs += portion.outputs();
    }
  }
  return sample;
}

}  // namespace packsim
