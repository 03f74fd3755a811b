#include "sim/explore/point_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "models/tensor/errors.h"

namespace packsim {

namespace fs = std::filesystem;

namespace {

// As a crash of the host can leave a new file: empty, or all zeros.
bool is_blank(const std::string& bytes) {
  return std::ranges::all_of(bytes, [](unsigned char c) { return c <= ' '; });
}

}  // namespace

PointStore::PointStore(ReadContext& context, fs::path folder) : folder_(std::move(folder)) {
  const fs::path mark = folder_ / "points/format.yaml";
  std::error_code error;
  if (fs::exists(folder_, error) && !fs::is_directory(folder_, error))
    throw InputError(folder_.string() + " is a file; name a folder for the sweep");
  if (!fs::exists(mark, error) || is_blank(read_bytes(mark))) {
    write_whole_file(mark, "version: 1\n", kPointsAreKept);
    return;
  }
  Node format;
  try {
    format = context.yaml(mark);
    format.require("version").integer(1, INT32_MAX);
  } catch (const InputError&) {
    throw InputError(fmt::format("{} is damaged; delete it: {}", mark.string(), kPointsAreKept));
  }
  format.check_version();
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
