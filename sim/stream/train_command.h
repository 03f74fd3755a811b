// The DMA's command as the fields of rtl/commands/train.svh.
#pragma once

#include "commands/fields.h"
#include "sim/program/rtl_sizes.h"
#include "sim/program/trains.h"

namespace packsim {

TrainFields train_command(const Config& config, const RtlAddresses& addresses,
                          const Transfer& transfer, const Train& train);

}  // namespace packsim
