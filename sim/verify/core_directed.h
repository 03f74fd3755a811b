// The directed tests of what only the whole core has: its vector unit, its DMA and its queues.
#pragma once

#include "sim/verify/directed.h"

namespace packsim {

// All of them. A layer whose values matter to the last bit has int32 or int16 results.
std::vector<DirectedTest> core_tests(const Config& config);

}  // namespace packsim
