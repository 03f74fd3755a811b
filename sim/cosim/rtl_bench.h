// The Verilated RTL in the place of one engine's pack path, transposer and requantiser. It works on
// the machine's buffers, and the cycles that it reports are the ones counted on its clocks.
// Whatever goes wrong in it throws a CheckError: an assertion, a hang, an access outside a block.
#pragma once

#include <filesystem>
#include <memory>

#include "sim/hardware/substitute.h"

namespace packsim {

struct RtlBench {
  std::filesystem::path library;  // that `verilate` built for this engine, with buffers no smaller
  std::uint64_t seed = 1;         // of the initial state, and of what follows
  bool stalls = false;            // on every handshake
  bool upsets = false;            // resets in mid-flight, and noise on whatever is not valid
  bool exact_cycles = false;  // a command that takes other cycles than in the model is a failure
  // Set if the library is the whole pack_core: the config that it was built for.
  std::shared_ptr<const Config> core;
  // Of the first engine, and written even after a failure.
  std::filesystem::path waves;
  std::filesystem::path coverage;
};

std::unique_ptr<Substitute> make_rtl_units(const Config& config, RtlBench bench, int engine,
                                           Buffers* buffers);

}  // namespace packsim
