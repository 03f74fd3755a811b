#include "sim/program/vector/vector_records.h"

#include <stdexcept>

#include "models/tensor/overloaded.h"
#include "sim/program/vector/sweep_cycles.h"

namespace packsim {
namespace {

constexpr Index kMostParts = 256;

// The lanes that one beat of a load fills; nothing if it fills them all.
std::optional<Index> lanes_filled(const VectorShape& shape, const ElementFields& element) {
  if (element.memory == MemoryCode::none || element.broadcast) return std::nullopt;
  return shape.beat[static_cast<Buffer>(static_cast<int>(element.memory) - 1)] >> element.size;
}

// A stride that is never taken may be too long for its field.
SweepLoopFields loop_of(Index count, const StreamsFields& stride) {
  return count > 1 ? SweepLoopFields{count - 1, stride} : SweepLoopFields{};
}

void set_width(const VectorShape& shape, const LineWalk& walk, Index width, SweepFields& sweep) {
  const StreamsFields& c = walk.column;
  sweep.width = width;
  sweep.loop[sweep.leading > 0 ? 1 : 0] =
      loop_of(ceil_div(walk.columns, width),
              {width * c.first, width * c.second, width * c.third, width * c.result, -width, 0});
  for (StepFields& step : std::span(sweep.step).first(sweep.last_step + 1))
    step.load.last_part =
        ceil_div(width, lanes_filled(shape, step.load.element).value_or(width)) - 1;
}

Index columns_of_all_lines(const LineWalk& walk) {
  Index lines = 1;
  Index twice_the_mean = 2 * walk.start.columns;
  for (const LineWalk::Loop& loop : walk.loops) {
    lines *= loop.count;
    twice_the_mean += (loop.count - 1) * loop.stride.columns;
  }
  return lines * twice_the_mean / 2;
}

}  // namespace

void VectorRecords::add(const Action& action) {
  const auto refuse = [] {
    throw std::logic_error("the vector unit was given another unit's action");
  };
  std::visit(Overloaded{[&](const Transfer&) { refuse(); }, [&](const Product&) { refuse(); },
                        [&](const Bundle&) { refuse(); },
                        [&](const auto& own) { add_records(own, *this); }},
             action);
}

// An item is stored in one beat, and so is each tap of a fold loaded. Other loads may come in
// parts.
SweepFields VectorRecords::fastest(const LineWalk& walk, const LaneSteps& steps) const {
  SweepFields sweep{
      .total = walk.total, .fraction = walk.fraction, .taps = walk.taps, .start = walk.start};
  steps.fill_in(sweep);
  for (std::size_t i = 0; i < walk.loops.size(); ++i)
    sweep.loop[i == 0 && sweep.leading > 0 ? 0 : i + 1] =
        loop_of(walk.loops[i].count, walk.loops[i].stride);

  const std::span<const StepFields> used = std::span(sweep.step).first(sweep.last_step + 1);
  Index widest = std::min(shape_.lanes, walk.columns);
  Index narrowest = widest;
  for (const StepFields& step : used) {
    if (step.tail.targets.memory)
      widest = std::min(widest, shape_.beat[Buffer::accumulator] >> sweep.result_size);
    const Index filled = lanes_filled(shape_, step.load.element).value_or(widest);
    widest = std::min(widest, filled * (step.load.folds ? 1 : kMostParts));
    narrowest = std::min(narrowest, filled);
  }

  std::pair<Cycles, Index> best{INT64_MAX, widest};
  for (Index width = narrowest; width < widest; width *= 2) {
    set_width(shape_, walk, width, sweep);
    best = std::min(best, {beat_cycles(sweep), width});
  }
  set_width(shape_, walk, widest, sweep);
  if (best.second != widest && best.first < beat_cycles(sweep))
    set_width(shape_, walk, best.second, sweep);
  return sweep;
}

void VectorRecords::sweep(const LineWalk& walk, const LaneSteps& steps) {
  take(fastest(walk, steps), columns_of_all_lines(walk));
}

void VectorRecords::sweep_either(const LineWalk& walk,
                                 const std::function<LaneSteps(bool)>& steps) {
  const SweepFields plain = fastest(walk, steps(false));
  const SweepFields led = fastest(walk, steps(true));
  take(beat_cycles(led) < beat_cycles(plain) ? led : plain, columns_of_all_lines(walk));
}

}  // namespace packsim
