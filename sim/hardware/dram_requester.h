// Whoever asks a DramPort for bytes.
#pragma once

#include "sim/hardware/dram_service.h"

namespace packsim {

class DramRequester {
 public:
  virtual ~DramRequester() = default;
  // As soon as it is known when a request will be done, which is now or later.
  virtual void served(Picoseconds done, bool write, const DramService& service) = 0;
  // Otherwise our own DRAM only takes the request's time.
  virtual bool needs_data() const { return true; }
};

}  // namespace packsim
