// What can sit in the engine's place in the machine, instead of the model: the RTL.
#pragma once

#include "sim/datapath/buffers.h"
#include "sim/program/schedule.h"

namespace packsim {

class PackEngine {
 public:
  virtual ~PackEngine() = default;
  // Does all of a command, and says how long that took. `buffers` is null in a timing-only run.
  virtual EngineTime multiply(std::span<const Product> products, Buffers* buffers) = 0;
};

}  // namespace packsim
