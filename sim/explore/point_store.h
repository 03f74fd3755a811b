// A sweep's folder: one small file for each result, named by a hash of all that it depends on. A
// file appears whole or not at all, so any number of processes and hosts may fill one folder.
#pragma once

#include <filesystem>

#include "sim/explore/measures.h"

namespace packsim {

using PointKey = std::uint64_t;

struct PointResult {
  std::optional<Measures> measures;
  std::string problem;  // why there are none; or why a check failed
  bool final = true;    // a crash is tried again by the next sweep

  std::string text() const;
  static std::optional<PointResult> parse(const std::string& text);
};

class PointStore {
 public:
  // Throws an InputError for a folder of a later format.
  explicit PointStore(std::filesystem::path folder);

  const std::filesystem::path& folder() const { return folder_; }
  // Nothing if the file is missing or damaged.
  std::optional<PointResult> find(PointKey key) const;
  void keep(PointKey key, const PointResult& result) const;

 private:
  std::filesystem::path path_of(PointKey key) const;

  std::filesystem::path folder_;
};

// Through a temporary name, and with its folder. Throws an EnvironmentError.
void write_whole_file(const std::filesystem::path& path, const std::string& contents);

}  // namespace packsim
