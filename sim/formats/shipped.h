// Finding the workloads, configs and other files that come with packsim.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/formats/node.h"

namespace packsim {

// share/packsim, beside the folder of the running program.
std::filesystem::path data_folder();
// For a program that only links packsim.
void set_data_folder(const std::filesystem::path& folder);
// The names of the YAML files in one of its folders, sorted.
std::vector<std::string> shipped_names(const std::string& folder);
// The file at `name`, relative to `base`, or else the shipped file of that name. `kind` is what to
// call it in a message.
std::filesystem::path locate(const std::string& name, const std::string& folder,
                             const std::string& kind, const std::filesystem::path& base = {});

// The same for a name in a file, with that place in any message.
std::filesystem::path locate_at(const Where& where, const std::string& name,
                                const std::string& folder, const std::string& kind);

}  // namespace packsim
