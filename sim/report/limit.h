// What holds a layer back, in a few words.
#pragma once

#include "sim/run/result.h"

namespace packsim {

// Names the largest part of the cycles beyond the compute bound.
std::string limit_of(const Figures& figures, const Config& config);

}  // namespace packsim
