#include "sim/hardware/transposer.h"

#include "sim/datapath/transposition.h"
#include "sim/program/cost.h"

namespace packsim {
namespace {

void turn(Parcel& parcel, Buffers& buffers) {
  Byte* near = buffers.at({parcel.transfer->block.buffer, 0});
  switch (parcel.transfer->route) {
    case Transfer::Route::load:
      return copy_to_near(parcel.piece.staged(), parcel.staging.data(), near);
    case Transfer::Route::store:
      return copy_to_far(parcel.piece.staged(), near, parcel.staging.data());
    case Transfer::Route::forward:
      return copy_to_far(parcel.piece, near, buffers.at({Buffer::input, 0}));
  }
}

}  // namespace

Transposer::Transposer(const sc_core::sc_module_name& name, const Config& config, int engine,
                       Buffers* buffers, Ledger& ledger)
    : sc_module(name),
      config_(config),
      clock_(config.clock_mhz),
      engine_(engine),
      buffers_(buffers),
      ledger_(ledger) {
  SC_METHOD(finish);
  sensitive << done_;
  dont_initialize();
}

void Transposer::push(Parcel& parcel) {
  parcels_.push_back(&parcel);
  ledger_.set_transposer_load(engine_, parcels_.size(), clock_.now());
  if (parcels_.size() == 1) begin();
}

void Transposer::begin() {
  done_.notify(clock_.time_of(transposer_time(config_, parcels_.front()->piece.bytes())));
}

void Transposer::finish() {
  guarded([this] {
    Parcel& parcel = *parcels_.front();
    if (buffers_ != nullptr) turn(parcel, *buffers_);
    parcels_.pop_front();
    ledger_.set_transposer_load(engine_, parcels_.size(), clock_.now());
    if (!parcels_.empty()) begin();
    parcel.turned();
  });
}

}  // namespace packsim
