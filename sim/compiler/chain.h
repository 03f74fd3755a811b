// Decides which results stay on chip. A result can if all of it fits one input bank and the next
// stage is a product or a pool that reads it. Its producer then has only the other bank for its
// own input, so it does not always pay; the cheapest choice for the whole chain is taken.
#pragma once

#include "sim/compiler/plan.h"

namespace packsim {

// Sets the on-chip flags of the stages' jobs. `readers` counts the uses of each operand.
void retain_results(const Workload& workload, const Config& config, const std::vector<int>& readers,
                    Mapper& mapper, std::vector<Stage>& stages);

}  // namespace packsim
