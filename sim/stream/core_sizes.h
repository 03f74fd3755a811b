// What a config sets in engine_top and pack_core.
#pragma once

#include <vector>

#include "sim/arch/config.h"

namespace packsim {

struct CoreSize {
  const char* name;  // of a macro that engine_pkg reads
  Index value;
};

// The last is SIGNATURE.
std::vector<CoreSize> core_sizes(const Config& config);
// A hash of all the others. A program runs only on a core with its own.
inline Index core_signature(const Config& config) { return core_sizes(config).back().value; }

// Throws an InputError, which names the key, for a config that pack_core cannot be.
void check_has_core(const Config& config);

}  // namespace packsim
