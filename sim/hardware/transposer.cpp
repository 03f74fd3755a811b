#include "sim/hardware/transposer.h"

#include <utility>

namespace packsim {
namespace {

const Transfer& transfer_of(const Parcel& parcel) {
  return std::get<Transfer>(parcel.ticket->command.action);
}

Turn turn_of(Parcel& parcel) {
  return {transfer_of(parcel), *parcel.train, parcel.number, parcel.staging.data()};
}

}  // namespace

TurnNeeds needs_of(const Config& config, const Turn& turn) {
  if (!config.has_macros()) return {turn.cost(config)};
  return {turn.cost(config), turn.source_ports(config), turn.target_ports(config)};
}

Transposer::Transposer(Agenda& agenda, const Config& config, int engine, const Fittings& fittings,
                       SharedPorts& ports, PerformanceMonitor& monitor)
    : agenda_(agenda),
      config_(config),
      clock_(agenda, config.clock_mhz),
      banks_(config),
      engine_(engine),
      fittings_(fittings),
      ports_(ports),
      monitor_(monitor),
      register_stage_(config.has_macros() ? 1 : 0) {}

void Transposer::push(Parcel& parcel) {
  waiting_[transfer_of(parcel).route == Transfer::Route::load ? 0 : 1].push(&parcel);
  note_load();
  if (next_ == nullptr) resume();
}

void Transposer::resume() {
  const Cycles now = clock_.now();
  if (next_ != nullptr && now >= next_move()) {
    take(*std::exchange(next_, nullptr));
    register_ready_ = now + register_stage_;
  }
  if (next_ == nullptr && waiting_[0].empty() && waiting_[1].empty()) return;
  if (now < next_move()) return movable_.set(clock_.start_of(next_move()));
  candidates_in_.set_for_next_delta();
}

// Of a piece into the register, or out of it.
Cycles Transposer::next_move() const {
  return std::max(register_ready_, next_ != nullptr ? banks_.takes_from() : 0);
}

// It runs a delta cycle late, so it sees all pieces that come in this cycle.
void Transposer::choose_next() {
  if (next_ != nullptr) return;
  auto& [loads, others] = waiting_;
  const bool load = others.empty() || (!loads.empty() && loads.front()->ticket->serial <
                                                             others.front()->ticket->serial);
  next_ = (load ? loads : others).pop();
  next_->chosen();
  note_load();
  register_ready_ = clock_.now() + register_stage_;
  movable_.set(clock_.start_of(next_move()));
}

// A store's piece is nowhere until it is chosen.
void Transposer::note_load() {
  const std::size_t pieces = waiting_[0].size() + (next_ != nullptr ? 1 : 0) + parcels_.size();
  monitor_.set_transposer_load(engine_, pieces, clock_.now());
}

void Transposer::take(Parcel& parcel) {
  const Cycles now = clock_.now();
  const auto& [cost, source, target] = parcel.needs;
  const auto [arrival, handover] = admit(source, target, cost, now);
  parcels_.push({&parcel, banks_.turn(arrival, cost), cost.conflict + handover});
  ports_.claim_for_transposer(source, banks_.reading(), now);
  ports_.claim_for_transposer(target, banks_.writing(), now);
  if (fittings_.substitute != nullptr) fittings_.substitute->offer(turn_of(parcel), arrival);
  if (parcels_.size() > 1) return;
  since_ = now;
  sleep();
}

// If a processor must first hand its ports over, the piece arrives so late that it ends that much
// later.
Transposer::Admission Transposer::admit(PortSet source, PortSet target, const TurnCost& cost,
                                        Cycles now) const {
  TransposerClock trial = banks_;
  const Cycles done = trial.turn(now, cost);
  const Cycles handover = ports_.handover_to_transposer(source, trial.reading().first) +
                          ports_.handover_to_transposer(target, trial.writing().first);
  if (handover == 0) return {now, 0};
  return {done + handover - (cost.fill + cost.drain + trial.latency()), handover};
}

// A substitute alone decides when a piece is done. If that is the model's time, the model's alarm
// reports it, so that simultaneous alarms come in the same order with and without it.
void Transposer::sleep() {
  if (const Cycles wait = parcels_.front().done - clock_.now(); wait > 0)
    due_.set(clock_.after(wait));
}

bool Transposer::clock_substitute() {
  if (parcels_.empty()) return false;
  const Cycles now = clock_.now();
  substitute_done_ = fittings_.substitute->transpose(now - 1);
  if (substitute_done_ && now != parcels_.front().done) due_.set_for_next_delta();
  return true;
}

void Transposer::wake() {
  const auto [buffers, substitute, witness] = fittings_;
  Parcel& parcel = *parcels_.front().parcel;
  if (substitute != nullptr && !std::exchange(substitute_done_, false)) return;
  if (substitute == nullptr && buffers != nullptr) apply(turn_of(parcel), *buffers);
  if (witness != nullptr) witness->turned(turn_of(parcel), *buffers);
  const Cycles conflict = parcels_.pop().conflict;
  const Cycles now = clock_.now();
  monitor_.count_piece(engine_, parcel.ticket->command.stage,
                       Range::between(std::exchange(since_, now), now), conflict);
  if (!parcels_.empty()) sleep();
  note_load();
  parcel.turned();
}

}  // namespace packsim
