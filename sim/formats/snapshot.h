// A workload with nothing left to chance: every operand from a file, and every scale written out.
#pragma once

#include "models/workload/workload.h"
#include "sim/formats/compose.h"

namespace packsim {

// `whole` was built from `document`, and `workload` is it or some of its layers. The operands go to
// `name_of` one layer at a time.
Node snapshot_of(const Node& document, const Workload& whole, const Workload& workload,
                 const TensorSink& name_of);

}  // namespace packsim
