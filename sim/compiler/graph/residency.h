// Maps the products and pools of a workload together, and decides which results stay on chip.
//
// A result can stay if all of it fits one input bank and the next stage is a product or a pool
// that reads it. Its producer then has only the other bank for its own input, so it does not always
// pay: the choice that is cheapest for the whole chain is taken. Neighbouring stages also overlap,
// which no stage alone shows, so a small workload is rehearsed whole and improved a choice at a
// time.
#pragma once

#include "sim/compiler/graph/plan.h"

namespace packsim {

// Sets the mapping and the on-chip flags of each stage's task. `readers` counts the uses of each
// operand. `program` gives the program of the stages as they stand.
void choose_mappings(const Workload& workload, const Config& config,
                     const std::vector<int>& readers, const Rehearsal& rehearsal,
                     const std::function<std::unique_ptr<Program>()>& program,
                     std::vector<Stage>& stages);

}  // namespace packsim
