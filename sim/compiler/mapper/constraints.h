// The choices of a mapping that a user has pinned.
#pragma once

#include "models/workload/workload.h"
#include "sim/compiler/window/window_shape.h"

namespace packsim {

// A block larger than the layer is the whole layer.
Mapping clipped(const WindowShape& shape, Mapping pinned);

// Throws an InputError unless some mapping with the step's pins is legal for its shape, and fits.
void check_pins(const Config& config, const WindowShape& shape, const Step& step);

}  // namespace packsim
