// SCALE-Sim's files, as packsim's documents. What is read but not modelled is listed under `notes`.
#pragma once

#include "sim/formats/node.h"

namespace packsim {

Node read_scalesim_topology(const std::filesystem::path& path);
Node read_scalesim_config(const std::filesystem::path& path);

}  // namespace packsim
