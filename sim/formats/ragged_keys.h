// The keys of ragged layers: attention, encoder and vgemm.
#pragma once

#include "models/workload/encoder.h"
#include "sim/formats/node.h"

namespace packsim {

// Both leave the inputs and the origin open.
AttentionSpec read_attention(const Node& layer, std::uint64_t seed);
EncoderSpec read_encoder(const Node& layer, std::uint64_t seed);

Vgemm read_vgemm(const Node& layer);
// `keys` are those that mean something to the layer; all, if empty.
Techniques read_techniques(const Node& layer, std::vector<std::string_view> keys = {});

}  // namespace packsim
