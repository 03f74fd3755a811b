// The time of the transposer and the vector unit; schedule.h has the engine's. Waiting is not
// here: it comes from the hardware's queues.
#pragma once

#include "sim/program/actions.h"

namespace packsim {

// The depth of the vector unit's pipeline, paid once a command.
inline constexpr Cycles kVectorLatency = 8;
inline constexpr Cycles kRequantiseLatency = 6;

// The transposer fills one of its two banks with a piece while it drains the piece before from the
// other.
class TransposerClock {
 public:
  explicit TransposerClock(const Config& config) : width_(config.transposer_bytes) {}

  // When the next piece has been turned.
  Cycles turn(Cycles arrival, Bytes piece) {
    const Cycles beats = ceil_div(piece, width_);
    filled_ = std::max({arrival + kLead, filled_, drained_before_}) + beats;
    drained_before_ = drained_;
    drained_ = std::max(filled_, drained_) + beats;
    return drained_ + 1;
  }

 private:
  static constexpr Cycles kLead = 2;  // to take the piece, and to read its first beat

  Bytes width_;
  Cycles filled_ = 0;
  Cycles drained_ = 0;
  Cycles drained_before_ = 0;
};

// Requantisation goes in strips of columns, each with a beat of biases and two of multipliers, and
// then as many whole rows a beat as fit.
Cycles requantise_time(const Config& config, const Requantise& r);
// For any other action, the slower of the unit's width and the ports of the buffers that it reads
// and writes.
Cycles vector_time(const Config& config, const Action& action);

}  // namespace packsim
