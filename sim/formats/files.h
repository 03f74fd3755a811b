// Reading users' files. Failures throw InputError.
#pragma once

#include <filesystem>
#include <string>

#include "models/tensor/range.h"

namespace packsim {

inline constexpr Bytes kLargestFile = Bytes{1} << 31;

// By the name's extension.
enum class Format { yaml, onnx, topology, scalesim_config };
Format format_of(const std::filesystem::path& path);

// All of it, or else exactly that part.
std::string read_bytes(const std::filesystem::path& path, Range part = {0, kLargestFile});
// As UTF-8 with "\n" line ends, from UTF-8 or UTF-16, with or without a byte order mark.
std::string read_text(const std::filesystem::path& path);

// Whether this process has read that file, under any name.
bool was_read(const std::filesystem::path& path);

}  // namespace packsim
