// What the transposer spends on a piece, and when each of a stream of pieces is done.
#pragma once

#include <optional>

#include "sim/program/actions.h"
#include "sim/program/trains.h"

namespace packsim {

struct TurnCost {
  Cycles fill = 0;      // beats from the source into a bank
  Cycles drain = 0;     // and from there to the target
  Cycles conflict = 0;  // what the slower of the two takes beyond an ideal transposer's beats
};

// Of each piece, from its far side to its near side. A side without a buffer is staging.
TurnCost turn_cost(const Config& config, const Train& train, std::optional<Buffer> source,
                   std::optional<Buffer> target);

// The transposer fills one of its two banks with a piece while it drains the piece before from the
// other.
class TransposerClock {
 public:
  explicit TransposerClock(const Config& config)
      : lead_(config.has_macros() ? 1 : 2), trail_(config.has_macros() ? 10 : 1) {}

  // What a piece takes besides its beats.
  Cycles latency() const { return lead_ + trail_; }

  // When a bank is free to take the next piece.
  Cycles takes_from() const { return drained_before_ - lead_; }
  // When the next piece has been turned.
  Cycles turn(Cycles arrival, const TurnCost& cost) {
    filled_ = std::max({arrival + lead_, filled_, drained_before_}) + cost.fill;
    drained_before_ = drained_;
    drained_ = std::max(filled_, drained_) + cost.drain;
    last_ = cost;
    return drained_ + trail_;
  }
  // The cycles in which that piece has beats on their way from its source, and to its target.
  Range reading() const { return {filled_ - last_.fill, last_.fill + kReadCycles}; }
  Range writing() const { return {drained_ - last_.drain, last_.drain + trail_}; }

 private:
  static constexpr Cycles kReadCycles = 2;

  Cycles lead_;   // from a piece's arrival to its first beat
  Cycles trail_;  // from its last beat until that is written
  TurnCost last_;
  Cycles filled_ = 0;
  Cycles drained_ = 0;
  Cycles drained_before_ = 0;
};

}  // namespace packsim
