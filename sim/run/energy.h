// An estimate of the energy, from the hardware's counters and the config's technology.
#pragma once

#include "sim/arch/area.h"
#include "sim/hardware/counters.h"

namespace packsim {

Shares energy_pj(const Counters& counters, const Config& config);
// A MAC is two operations, so operations a pJ are TOPS/W.
inline double tops_per_watt(Macs macs, double picojoules) {
  return picojoules > 0 ? 2 * static_cast<double>(macs) / picojoules : 0;
}

}  // namespace packsim
