// pack_top's parameters for a config, and its commands as the bits of pack_pkg's structs.
#pragma once

#include <string>
#include <vector>

#include "sim/cosim/parameters.h"
#include "sim/datapath/transposition.h"
#include "sim/stream/bits.h"

namespace packsim {

std::vector<RtlParameter> pack_top_parameters(const Config& config);
int index_bits(const Config& config);

// A pattern's `space`: the buffers in their order, and then staging.
inline int code_of(Turn::Space space) { return space ? static_cast<int>(*space) : 3; }

// Each throws an InputError for a size that `index_bits` cannot hold.
Bits encode(const Config& config, int index_bits, const Product& product, bool last);
Bits encode(int index_bits, const Requantise& r);
Bits encode(int index_bits, const Turn& turn);

}  // namespace packsim
