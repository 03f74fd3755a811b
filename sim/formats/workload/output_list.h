// A workload's top-level `outputs`, read and written.
#pragma once

#include "models/workload/workload.h"
#include "sim/document/node.h"

namespace packsim {

// The workload has all its layers.
std::vector<Output> read_output_list(const Node& list, const Workload& workload);
// What reads back as the outputs that the workload lists.
Node output_list_of(const Workload& workload);

}  // namespace packsim
