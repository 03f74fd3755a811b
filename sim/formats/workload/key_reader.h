// Fills an operator's table of keys from a layer's YAML.
#pragma once

#include "models/ops/common/keys.h"
#include "sim/formats/read_context.h"

namespace packsim {

// `seed` is the workload's, from which lengths may be drawn.
void read_keys(ReadContext& context, const Node& layer, const LayerKeys& keys, std::uint64_t seed);

}  // namespace packsim
