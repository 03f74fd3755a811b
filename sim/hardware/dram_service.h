// An ignorable TLM extension, in which our DRAM says what a transaction cost it.
#pragma once

#include <tlm>

#include "models/tensor/units.h"

namespace packsim {

struct DramService : tlm::tlm_extension<DramService> {
  Bytes bytes = 0;  // that crossed the bus; the initiator presets the transaction's length
  Index bursts = 0;
  Index row_hits = 0;
  bool needs_data = true;  // see DramRequester

  tlm_extension_base* clone() const override { return new DramService(*this); }
  void copy_from(const tlm_extension_base& other) override {
    *this = static_cast<const DramService&>(other);
  }
};

}  // namespace packsim
