// How much memory this process can count on.
#pragma once

#include "models/tensor/units.h"

namespace packsim {

// The least of the machine's memory, the control group's limit and the address space limit.
Bytes host_memory();

}  // namespace packsim
