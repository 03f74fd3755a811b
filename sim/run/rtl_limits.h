// What the model runs and the RTL does not.
#pragma once

#include "models/workload/workload.h"

namespace packsim {

// Throws an InputError that names the first such layer.
void check_fits_rtl(const Workload& workload);

}  // namespace packsim
