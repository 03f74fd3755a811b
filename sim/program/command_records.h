// What a command takes in the program, and what had to be worked out to know that.
#pragma once

#include "sim/program/program.h"
#include "sim/program/records.h"
#include "sim/program/trains.h"
#include "sim/program/vector_cost.h"

namespace packsim {

struct CommandRecords {
  Bytes bytes = 0;
  Bytes first_bytes = 0;      // of its first record
  VectorCost vector;          // for the vector unit
  std::vector<Train> trains;  // for the DMA
};

CommandRecords records_of(const Config& config, const RecordSizes& sizes, const Action& action);
// Of all its records. It reads the program to its end.
Bytes program_bytes(const Config& config, Program& program);

}  // namespace packsim
