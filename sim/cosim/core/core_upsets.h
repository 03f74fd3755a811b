// What the regression does to pack_core before a program's true run.
#pragma once

#include "sim/cosim/core/axi_bridge.h"
#include "sim/cosim/core/core_pins.h"
#include "sim/cosim/core/core_run.h"

namespace packsim {

// Tries its registers. Then, by the bench's seed: gives it a bad program or an AXI error, which it
// must report; resets it in mid-flight; or runs a short program to its end. None of that touches
// the tensors, and it leaves the core ready. Throws a CheckError for a wrong reaction.
void upset_core(CorePins& pins, const CoreJob& job, CoreMemory memory);

}  // namespace packsim
