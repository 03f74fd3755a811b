#include "sim/compiler/sample.h"

#include "models/tensor/random.h"
#include "sim/compiler/rounds.h"

namespace packsim {
namespace {

constexpr Index kStretches = 32;
// A stretch begins out of step with DRAM's rows. Its rounds, and its steps of the reduction, must
// be enough to dwarf that.
constexpr Index kFewestRounds = 16;
constexpr Index kFewestSteps = 64;

}  // namespace

std::optional<StageSample> sample_of(const WindowTask& task, double effort) {
  const Job& job = task.job;
  const Rounds rounds(job, task.mapping);
  const double wanted = static_cast<double>(rounds.size()) * std::min(effort / task.effort, 1.0);
  Index length = std::max({static_cast<Index>(wanted) / kStretches, kFewestRounds,
                           ceil_div(kFewestSteps, BlockCounts(job, task.mapping).reductions())});
  // Whole turns of the inner loop have its edge blocks in their true share.
  const Index grain = rounds.inner() <= 2 * length ? rounds.inner() : 1;
  length = round_up(length, grain);
  if (job.diagonal || 2 * kStretches * length > rounds.size()) return std::nullopt;

  StageSample sample{.all_outputs = job.images * job.rows.output * job.columns.output * job.groups *
                                    job.filters};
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
