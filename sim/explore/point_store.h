// A sweep's folder: one small file for each result, named by a hash of all that it depends on. A
// file appears whole or not at all, so any number of processes and hosts may fill one folder.
#pragma once

#include <filesystem>

#include "sim/explore/point_record.h"
#include "sim/formats/read_context.h"

namespace packsim {

using PointKey = std::uint64_t;

class PointStore {
 public:
  // Throws an InputError for a folder of a later format.
  PointStore(ReadContext& context, std::filesystem::path folder);

  const std::filesystem::path& folder() const { return folder_; }
  // Nothing if the file is missing or damaged.
  std::optional<PointResult> find(PointKey key) const;
  void keep(PointKey key, const PointResult& result) const;

 private:
  std::filesystem::path path_of(PointKey key) const;

  std::filesystem::path folder_;
};

// Ends the message of any failure to write in a sweep's folder.
inline constexpr const char* kPointsAreKept =
    "the finished points are kept, and the same command goes on from them";

}  // namespace packsim
