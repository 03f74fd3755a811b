// A part of a workload, to be run alone.
#pragma once

#include "models/workload/workload.h"

namespace packsim {

// Only the layers at these indices, in their own order. What they took from a layer left out is
// generated instead, with that layer's shape, scale and expected statistics. Of the listed
// outputs it keeps those of its layers, and adds the layers that are then unread.
Workload select_layers(const Workload& workload, const std::vector<std::size_t>& layers);

}  // namespace packsim
