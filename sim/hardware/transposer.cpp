#include "sim/hardware/transposer.h"
#include <utility>

namespace packsim {
namespace {

Turn turn_of(Parcel& parcel) { return {*parcel.transfer, parcel.piece, parcel.staging.data()}; }

}  // namespace

Transposer::Transposer(const sc_core::sc_module_name& name, const Config& config, int engine,
                       const Fittings& fittings, Ledger& ledger)
    : sc_module(name),
      clock_(config.clock_mhz),
      banks_(config),
      engine_(engine),
      fittings_(fittings),
      ledger_(ledger) {
  SC_METHOD(wake);
  sensitive << due_;
  dont_initialize();
}

void Transposer::push(Parcel& parcel) {
  const Cycles now = clock_.now();
  parcels_.push_back({&parcel, banks_.turn(now, parcel.piece.bytes())});
  if (fittings_.substitute != nullptr) fittings_.substitute->offer(turn_of(parcel), now);
  ledger_.set_transposer_load(engine_, parcels_.size(), now);
  if (parcels_.size() > 1) return;
  since_ = now;
  sleep();
}

void Transposer::sleep() {
  due_.notify(
      clock_.time_of(fittings_.substitute != nullptr ? 1 : parcels_.front().done - clock_.now()));
}

void Transposer::wake() {
  guarded([this] {
    const auto [buffers, substitute, witness] = fittings_;
    Parcel& parcel = *parcels_.front().parcel;
    if (substitute != nullptr && !substitute->transpose(clock_.now() - 1)) return sleep();
    if (substitute == nullptr && buffers != nullptr) apply(turn_of(parcel), *buffers);
    if (witness != nullptr) witness->turned(turn_of(parcel), *buffers);
    parcels_.pop_front();
    const Cycles now = clock_.now();
    ledger_.count_piece(engine_, parcel.stage, Range::between(std::exchange(since_, now), now));
    ledger_.set_transposer_load(engine_, parcels_.size(), now);
    if (!parcels_.empty()) sleep();
    parcel.turned();
  });
}

}  // namespace packsim
