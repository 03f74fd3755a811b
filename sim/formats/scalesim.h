// SCALE-Sim's files, as packsim's documents. What is read but not modelled is listed under `notes`.
#pragma once

#include "sim/formats/node.h"

namespace packsim {

Node read_scalesim_topology(const std::filesystem::path& path);
Node read_scalesim_config(const std::filesystem::path& path);

// Without spaces of any kind at its ends.
std::string trimmed(std::string text);

}  // namespace packsim
