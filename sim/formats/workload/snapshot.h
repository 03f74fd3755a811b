// A workload with nothing left to chance: every operand from a file, and every scale written out.
#pragma once

#include "models/workload/workload.h"
#include "sim/document/compose.h"

namespace packsim {

// The document has one entry under `layers` for each layer of the workload. The operands go to
// `name_of` one layer at a time.
Node snapshot_of(const Node& document, const Workload& workload, const TensorSink& name_of);

}  // namespace packsim
