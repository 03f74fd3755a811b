// The layers that chance would seldom give: extreme values, ties, and the corners of the walk.
#pragma once

#include <string>
#include <vector>

#include "sim/arch/config.h"

namespace packsim {

// Each is one or more YAML maps, sized for this engine.
std::vector<std::string> directed_layers(const EngineConfig& engine);

}  // namespace packsim
