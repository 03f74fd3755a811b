// What the transposer and the vector unit spend on a command; schedule.h has the engine's. The
// model, the energy, the mapper and the RTL's bench all ask here. Waiting is not here: it comes
// from the hardware's queues.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

// The depth of the vector unit's pipeline, paid once a command.
inline constexpr Cycles kVectorLatency = 8;
inline constexpr Cycles kRequantiseLatency = 6;

// The transposer fills one of its two banks with a piece while it drains the piece before from the
// other.
class TransposerClock {
  static constexpr Cycles kLead = 2;   // to take the piece, and to read its first beat
  static constexpr Cycles kTrail = 1;  // to write its last beat

 public:
  // What a piece takes besides its beats.
  static constexpr Cycles kLatency = kLead + kTrail;

  explicit TransposerClock(const Config& config) : width_(config.transposer_bytes) {}

  // When the next piece has been turned.
  Cycles turn(Cycles arrival, Bytes piece) {
    const Cycles beats = ceil_div(piece, width_);
    filled_ = std::max({arrival + kLead, filled_, drained_before_}) + beats;
    drained_before_ = drained_;
    drained_ = std::max(filled_, drained_) + beats;
    return drained_ + kTrail;
  }

 private:
  Bytes width_;
  Cycles filled_ = 0;
  Cycles drained_ = 0;
  Cycles drained_before_ = 0;
};

struct VectorCost {
  Cycles cycles = 0;
  Index elements = 0;    // each takes an addition or a comparison
  Index multiplies = 0;  // and these are scaled too
};

// For an action of the vector unit.
VectorCost vector_cost(const Config& config, const Action& action);
// The same without making an Action, for the mapper's inner loop.
VectorCost vector_cost(const Config& config, const Requantise& action);
// Of a PoolWindows that reads so many elements, if the accumulators' port keeps up.
Cycles least_pool_time(const Config& config, Index elements);

}  // namespace packsim
