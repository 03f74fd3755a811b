// Turns one piece at a time between staging and the buffers, in either direction, in the order
// that they arrive.
#pragma once

#include <deque>

#include "sim/datapath/buffers.h"
#include "sim/hardware/kernel.h"
#include "sim/hardware/ledger.h"
#include "sim/program/piece.h"

namespace packsim {

// A piece on its way, with its room in staging.
class Parcel {
 public:
  virtual ~Parcel() = default;
  // The transposer has done with it.
  virtual void turned() = 0;

  const Transfer* transfer = nullptr;
  Piece piece;
  std::array<Byte, kPieceBytes> staging{};
};

class Transposer : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Transposer);
  Transposer(const sc_core::sc_module_name& name, const Config& config, int engine,
             Buffers* buffers, Ledger& ledger);

  void push(Parcel& parcel);

 private:
  void begin();
  void finish();

  const Config& config_;
  Clock clock_;
  int engine_;
  Buffers* buffers_;
  Ledger& ledger_;
  std::deque<Parcel*> parcels_;  // the first is being turned
  sc_core::sc_event done_;
};

}  // namespace packsim
