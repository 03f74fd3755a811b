// A requantiser's command as the fields of rtl/commands/requantise.svh.
#pragma once

#include "commands/fields.h"
#include "sim/program/rtl_sizes.h"

namespace packsim {

// For an action without GELU or a table.
RequantiseFields requantise_command(const Config& config, const RtlAddresses& addresses,
                                    const Requantise& action);

}  // namespace packsim
