// A requantiser's command as the bits of rtl/commands/requantise.svh.
#pragma once

#include "sim/cosim/bits.h"
#include "sim/cosim/macros/rtl_sizes.h"

namespace packsim {

// For an action without GELU or a table.
Bits requantise_command(const Config& config, const RtlAddresses& addresses,
                        const Requantise& action);

}  // namespace packsim
