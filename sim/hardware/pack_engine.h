// What sits in the engine's place in the machine: the model, or the RTL.
#pragma once

#include "sim/datapath/buffers.h"
#include "sim/program/schedule.h"

namespace packsim {

class PackEngine {
 public:
  virtual ~PackEngine() = default;
  // Does all of a product, and says how long that took. `buffers` is null in a timing-only run.
  virtual EngineTime multiply(const Product& product, const Schedule& schedule,
                              Buffers* buffers) = 0;
};

}  // namespace packsim
