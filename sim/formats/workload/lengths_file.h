// The `lengths` of a ragged layer: a list, a file, a data set's name, or statistics.
#pragma once

#include "models/tensor/ragged.h"
#include "sim/formats/read_context.h"

namespace packsim {

Ragged read_lengths(ReadContext& context, const Node& node, std::uint64_t seed);

}  // namespace packsim
