#include "sim/explore/point_store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "models/tensor/errors.h"
#include "sim/formats/yaml.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kEnd = "\nend\n";

}  // namespace

std::string PointResult::text() const {
  return fmt::format("{}\n{}\n{}{}", final ? "final" : "retry", measures ? measures->text() : "",
                     problem, kEnd);
}

std::optional<PointResult> PointResult::parse(const std::string& text) {
  if (!text.ends_with(kEnd)) return std::nullopt;
  std::istringstream lines(text.substr(0, text.size() - kEnd.size()));
  std::array<std::string, 3> parts;
  std::getline(std::getline(std::getline(lines, parts[0]), parts[1]), parts[2], '\0');
  PointResult result{Measures::parse(parts[1]), parts[2], parts[0] == "final"};
  if (!result.measures && result.problem.empty()) return std::nullopt;
  return result;
}

PointStore::PointStore(fs::path folder) : folder_(std::move(folder)) {
  const fs::path mark = folder_ / "points/format.yaml";
  std::error_code error;
  if (fs::exists(folder_, error) && !fs::is_directory(folder_, error))
    throw InputError(folder_.string() + " is a file; name a folder for the sweep");
  if (fs::exists(mark, error)) {
    read_yaml(mark).check_version();
  } else {
    write_whole_file(mark, "version: 1\n");
  }
}

fs::path PointStore::path_of(PointKey key) const {
  return folder_ / "points" / fmt::format("{:x}/{:016x}", key >> 60, key);
}

std::optional<PointResult> PointStore::find(PointKey key) const {
  std::ostringstream text;
  text << std::ifstream(path_of(key)).rdbuf();
  return PointResult::parse(text.str());
}

void PointStore::keep(PointKey key, const PointResult& result) const {
  write_whole_file(path_of(key), result.text());
}

void write_whole_file(const fs::path& path, const std::string& contents) {
  std::error_code error;
  const fs::path temporary = fmt::format("{}.{}.tmp", path.string(), getpid());
  if (fs::create_directories(path.parent_path(), error); !error) {
    std::ofstream file(temporary, std::ios::binary);
    file << contents;
    file.close();
    if (file) {
      fs::rename(temporary, path, error);
    } else {
      error.assign(errno, std::generic_category());
    }
  }
  if (!error) return;
  const std::string cause = error.message();
  fs::remove(temporary, error);
  throw EnvironmentError(fmt::format(
      "cannot write {}: {}; the finished points are kept, and the same command goes on from them",
      path.string(), cause));
}

}  // namespace packsim
