// A sweep as results.csv, and its front for people.
#pragma once

#include <ostream>

#include "sim/explore/sweep_results.h"

namespace packsim {

void write_csv(std::ostream& out, const SweepResults& results);
void write_table(std::ostream& out, const SweepResults& results);

}  // namespace packsim
