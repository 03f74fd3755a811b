// How long the vector unit takes over one record, from the cycle after it takes it through that of
// its last write. rtl/vector is the test of it.
#pragma once

#include "commands/fields.h"
#include "sim/arch/core_shape.h"

namespace packsim {

// Besides its beats: a cycle to begin, and the stages of a lane.
inline constexpr Cycles kSweepLatency = 20;

// The cycles in which it makes its beats, with those that it leaves empty.
Cycles beat_cycles(const SweepFields& sweep);
Cycles record_cycles(const VectorShape& shape, const SweepFields& sweep);
Cycles record_cycles(const VectorShape& shape, const RowsFields& rows);

}  // namespace packsim
