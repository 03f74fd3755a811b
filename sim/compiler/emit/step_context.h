// All that the lowering of one step works with.
#pragma once

#include "sim/compiler/emit/emitter.h"
#include "sim/compiler/emit/layout.h"
#include "sim/compiler/emit/lowering.h"

namespace packsim {

// A lowering takes it by value, since a coroutine outlives its arguments. What it refers to must
// outlive the lowering.
struct StepContext {
  const Workload& workload;
  const Step& step;
  const Layout& layout;
  Emitter& emitter;

  const Config& config() const { return emitter.config(); }
  const Operand& input(std::size_t i = 0) const { return workload.input(step, i); }
  const Operand& output() const { return workload.output(step); }
};

// The block of a step that only streams: large enough to hide DRAM's latency, and small enough
// that there are several for each engine to overlap.
inline Index streaming_block(const Config& config, Index elements) {
  return std::clamp<Index>(elements / (8 * config.engines), 2 * kKiB, 16 * kKiB);
}

}  // namespace packsim
