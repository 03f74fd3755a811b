#include "sim/explore/point_store.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "models/tensor/errors.h"

namespace packsim {

namespace fs = std::filesystem;

PointStore::PointStore(ReadContext& context, fs::path folder) : folder_(std::move(folder)) {
  const fs::path mark = folder_ / "points/format.yaml";
  std::error_code error;
  if (fs::exists(folder_, error) && !fs::is_directory(folder_, error))
    throw InputError(folder_.string() + " is a file; name a folder for the sweep");
  if (fs::exists(mark, error)) {
    context.yaml(mark).check_version();
  } else {
    write_whole_file(mark, "version: 1\n", kPointsAreKept);
  }
}

fs::path PointStore::path_of(PointKey key) const {
  return folder_ / "points" / fmt::format("{:x}/{:016x}.json", key >> 60, key);
}

std::optional<PointResult> PointStore::find(PointKey key) const {
  std::ostringstream text;
  text << std::ifstream(path_of(key)).rdbuf();
  return PointResult::parse(text.str());
}

void PointStore::keep(PointKey key, const PointResult& result) const {
  write_whole_file(path_of(key), result.text(), kPointsAreKept);
}

}  // namespace packsim
