// From a request to the workload that it asks for: the chosen layers, with the caller's tensors.
#pragma once

#include "sim/api/session.h"

namespace packsim {

LoadedWorkload load_requested(ReadContext& context, const WorkloadRequest& request);

}  // namespace packsim
