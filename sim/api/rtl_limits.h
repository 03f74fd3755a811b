// The layers that the model runs, but the RTL does not.
#pragma once

#include "models/workload/workload.h"
#include "sim/arch/config.h"
#include "sim/document/option_names.h"

namespace packsim {

// Throws an InputError if the workload needs what the RTL does not have.
void check_fits_rtl(const Workload& workload, const Config& config, const OptionNames& names);

}  // namespace packsim
