// What can do one engine's work in the place of the model, and what can watch either: the RTL, and
// the writer of its test vectors.
#pragma once

#include "sim/datapath/transposition.h"
#include "sim/program/schedule.h"

namespace packsim {

class Substitute {
 public:
  virtual ~Substitute() = default;

  // Each does all of a command, and says how long that took.
  virtual EngineTime multiply(std::span<const Product> products) = 0;
  virtual Cycles requantise(const Requantise& action) = 0;

  // The transposer works on several pieces at once, so it runs in step with the machine.
  virtual void offer(const Turn& turn, Cycles arrival) = 0;
  // Does one cycle, and says whether that finished the oldest piece.
  virtual bool transpose(Cycles cycle) = 0;
};

// Sees the buffers around the work of the engines, vector units and transposers.
class Witness {
 public:
  virtual ~Witness() = default;
  virtual void before(const Action& action, Buffers& buffers) = 0;
  virtual void after(const Action& action, Buffers& buffers) = 0;
  virtual void turned(const Turn& turn, Buffers& buffers) = 0;
};

// What the units of one engine work on, and with. Any may be null: without buffers the run is
// timing-only.
struct Fittings {
  Buffers* buffers = nullptr;
  Substitute* substitute = nullptr;
  Witness* witness = nullptr;
};

}  // namespace packsim
