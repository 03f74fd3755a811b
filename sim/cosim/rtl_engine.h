// The Verilated engine in the model's place. For each product it is clocked from the command to
// done, fed from the machine's banks, and reads and writes the machine's accumulators. The cycles
// that it reports are the ones counted on its clock.
#pragma once

#include <filesystem>
#include <memory>

#include "sim/hardware/pack_engine.h"

namespace packsim {

// The library is one that `verilate` built for this config.
std::unique_ptr<PackEngine> make_rtl_engine(const Config& config,
                                            const std::filesystem::path& library);

}  // namespace packsim
