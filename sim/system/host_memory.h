// How much memory this process can count on, and how it gets it.
#pragma once

#include "models/tensor/units.h"

namespace packsim {

// The least of the machine's memory, the control group's limit and the address space limit.
Bytes host_memory();

// Spares a run most of its page faults. It sets the allocator of the whole process, so it is for a
// program to call, not a library.
void keep_the_heap();

}  // namespace packsim
