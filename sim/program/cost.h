// The time of the transposer and the vector unit; schedule.h has the engine's. Waiting is not
// here: it comes from the hardware's queues.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

// The depth of the vector unit's pipeline, paid once a command.
inline constexpr Cycles kVectorLatency = 8;

inline Cycles transposer_time(const Config& config, Bytes piece) {
  return ceil_div(piece, config.transposer_bytes);
}

// The slower of the unit's width and the ports of the buffers that it reads and writes.
Cycles vector_time(const Config& config, const Action& action);

}  // namespace packsim
