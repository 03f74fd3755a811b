// The layer that one row of a topology stands for.
#pragma once

#include "sim/formats/scalesim/columns.h"

namespace packsim::scalesim {

// Each adds `op` and its keys to `layer`.
void add_convolution(const Row& row, const Reading& reading, const std::string& name, Node& layer);
void add_product(const Row& row, const Reading& reading, Node& layer);

}  // namespace packsim::scalesim
