// Reading users' files, and finding the shipped ones. Failures throw InputError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>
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

}  // namespace packsim
