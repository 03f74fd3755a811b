#include "sim/hardware/shared_ports.h"

#include <algorithm>

#include "sim/program/schedule.h"
#include "sim/program/vector_cost.h"

namespace packsim {

void SharedPorts::Processor::hold(Range cycles, Busy by) {
  const auto later = std::ranges::upper_bound(holds, cycles.first, {},
                                              [](const Hold& h) { return h.cycles.first; });
  holds.insert(later, {cycles, by});
}

// It is held from the start of the handover.
void SharedPorts::Processor::yield_to(const Claim& claim) {
  if ((ports & claim.ports) == 0) return;
  hold(Range::between(claim.cycles.first - rest_time, claim.cycles.end()), Busy::transposer);
}

// A hold only keeps beats from starting, so none delays a command whose last beat has.
SharedPorts::Outlook SharedPorts::Processor::outlook() const {
  const Cycles after_last_beat = std::min(rest_time, work - 1);
  Outlook outlook{.handover = handover};
  Cycles at = began;
  Cycles left = handover + work;
  for (const auto& [cycles, by] : holds) {
    const Cycles free = std::max<Cycles>(cycles.first - at, 0);
    if (free >= left - after_last_beat) break;
    const Cycles held = std::max<Cycles>(cycles.end() - at - free, 0);
    (by == Busy::vector ? outlook.held_by_vector : outlook.held_by_transposer) += held;
    at += free + held;
    left -= free;
  }
  outlook.end = at + left;
  return outlook;
}

// Nothing if it has other ports, or is held anyway.
Cycles SharedPorts::Processor::time_to_rest(PortSet wanted, Cycles from) const {
  const auto covers = [&](const Hold& h) {
    return h.cycles.first <= from && from <= h.cycles.end();
  };
  if ((ports & wanted) == 0 || std::ranges::any_of(holds, covers)) return 0;
  return std::clamp<Cycles>(outlook().end - from, 0, rest_time);
}

SharedPorts::SharedPorts(const Config& config)
    : engine_{.rest_time = engine_handover(config)}, vector_{.rest_time = sweep_latency()} {}

void SharedPorts::begin(Busy unit, PortSet ports, Cycles now, Cycles work) {
  Processor& p = processor(unit);
  p.ports = ports;
  p.began = now;
  p.work = work;
  p.handover = unit == Busy::vector ? engine_.time_to_rest(ports, now) : 0;
  p.holds.clear();
  for (std::size_t i = 0; i < claims_.size(); ++i) p.yield_to(claims_[i]);
  hold_engine_for_vector(now);
}

SharedPorts::Outlook SharedPorts::look_ahead(Busy unit, Cycles now) {
  Processor& p = processor(unit);
  const Outlook outlook = p.outlook();
  if (outlook.end <= now) p.ports = 0;
  if (unit == Busy::vector) hold_engine_for_vector(now);
  return outlook;
}

void SharedPorts::hold_engine_for_vector(Cycles now) {
  if ((engine_.ports & vector_.ports) != 0)
    engine_.hold(Range::between(now, vector_.outlook().end), Busy::vector);
}

Cycles SharedPorts::handover_to_transposer(PortSet ports, Cycles first_beat) const {
  return std::max(engine_.time_to_rest(ports, first_beat), vector_.time_to_rest(ports, first_beat));
}

void SharedPorts::claim_for_transposer(PortSet ports, Range cycles, Cycles now) {
  if (ports == 0) return;
  while (!claims_.empty() && claims_.front().cycles.end() <= now) claims_.pop();
  claims_.push({ports, cycles});
  engine_.yield_to(claims_.back());
  vector_.yield_to(claims_.back());
}

}  // namespace packsim
