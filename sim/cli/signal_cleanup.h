// What a signal would leave half written.
#pragma once

#include <filesystem>

namespace packsim {

// A file, or a folder if it is then empty. The last one named goes first.
void remove_if_interrupted(const std::filesystem::path& path);

}  // namespace packsim
