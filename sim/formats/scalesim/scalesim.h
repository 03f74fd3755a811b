// SCALE-Sim's files, as packsim's documents. What is read but not modelled is listed under `notes`.
#pragma once

#include "sim/document/node.h"

namespace packsim {

// `text` is that of the file at `path`.
Node parse_scalesim_topology(const std::string& text, const std::filesystem::path& path);
Node parse_scalesim_config(const std::string& text, const std::filesystem::path& path);

}  // namespace packsim
