// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "models/tensor/range.h"

namespace packsim {

inline constexpr Bytes kLargestFile = Bytes{1} << 31;

// All of it, or else exactly that part. Both throw an InputError.
std::string read_bytes(const std::filesystem::path& path, Range part = {0, kLargestFile});
// As UTF-8 with "\n" line ends, from UTF-8 or UTF-16.
std::string read_text(const std::filesystem::path& path);

// Reads users' files in the same two ways, and remembers which, so that no output replaces one.
class InputFiles {
 public:
  std::string bytes(const std::filesystem::path& path, Range part = {0, kLargestFile});
  std::string text(const std::filesystem::path& path);
  // Under any name.
  bool was_read(const std::filesystem::path& path) const;

 private:
  void remember(const std::filesystem::path& path);

  std::set<std::filesystem::path> read_;  // canonical
};

// The file appears whole or not at all, and its folder is made if need be. Throws an
// EnvironmentError, whose message ends in `advice`.
void write_whole_file(const std::filesystem::path& path, const std::string& contents,
                      const std::string& advice = "");

}  // namespace packsim
