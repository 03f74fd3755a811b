// int4 weights as DRAM has them: the host's work, done ahead.
#pragma once

#include <vector>

#include "models/operand/operand.h"

namespace packsim {

// [filters, bytes]. Each block of so many channels is packed by itself, as models/tensor/int4.h
// says, and a filter's blocks follow each other.
std::vector<Byte> pack_int4(const Operand& weights, const Tensor& nibbles, Index block_channels);

}  // namespace packsim
