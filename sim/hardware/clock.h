// An agenda's time in whole cycles.
#pragma once

#include <cmath>

#include "sim/hardware/agenda.h"

namespace packsim {

inline Picoseconds clock_period(double mhz) { return std::llround(1e6 / mhz); }

class Clock {
 public:
  Clock(const Agenda& agenda, double mhz) : agenda_(agenda), period_(clock_period(mhz)) {}

  Picoseconds period() const { return period_; }
  Cycles now() const { return agenda_.now() / period_; }
  Picoseconds start_of(Cycles cycle) const { return cycle * period_; }
  // Not from this cycle's start: another platform's memory may answer between two edges.
  Picoseconds after(Cycles cycles) const { return agenda_.now() + cycles * period_; }

 private:
  const Agenda& agenda_;
  Picoseconds period_;
};

}  // namespace packsim
