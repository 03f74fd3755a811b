#include "sim/formats/shipped.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/tensor/errors.h"
#include "sim/document/spelling.h"
#include "sim/system/process.h"

namespace packsim {

namespace fs = std::filesystem;

ShippedFiles::ShippedFiles(fs::path folder)
    : folder_(folder.empty() ? running_program().parent_path().parent_path() / "share/packsim"
                             : std::move(folder)) {}

const fs::path& ShippedFiles::folder() const {
  if (std::error_code error; !fs::is_directory(folder_ / "configs", error)) {
    throw EnvironmentError(
        fmt::format("the shipped files are not in {}; keep the program in the bin folder that it "
                    "was built or installed in",
                    folder_.string()));
  }
  return folder_;
}

std::vector<std::string> ShippedFiles::names(const std::string& subfolder) const {
  std::vector<std::string> all;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder() / subfolder)) {
    if (entry.path().extension() == ".yaml") all.push_back(entry.path().stem().string());
  }
  std::ranges::sort(all);
  return all;
}

fs::path ShippedFiles::locate(const std::string& name, const std::string& subfolder,
                              const std::string& kind, const fs::path& base) const {
  std::error_code error;
  if (fs::exists(base / name, error) && !fs::is_directory(base / name, error)) return base / name;
  const std::vector<std::string> known = names(subfolder);
  if (std::ranges::count(known, lower_case(name)) > 0)
    return folder() / subfolder / (lower_case(name) + ".yaml");
  // The folder of a saved model, or of one from Hugging Face.
  for (const char* file : {"workload.yaml", "config.json"}) {
    if (kind == "workload" && fs::exists(base / name / file, error)) return base / name / file;
  }
  for (const std::string other : {"workload", "config"}) {
    if (std::ranges::count(names(other + "s"), name) == 0) continue;
    throw InputError(fmt::format("'{}' is a {}, not a {}; {}", name, other, kind,
                                 suggest("", {known.begin(), known.end()})));
  }
  throw InputError(fmt::format("'{}' is neither a file nor a shipped {}; {}", name, kind,
                               suggest(name, {known.begin(), known.end()})));
}

fs::path ShippedFiles::locate_at(const Where& where, const std::string& name,
                                 const std::string& subfolder, const std::string& kind) const {
  try {
    return locate(name, subfolder, kind, where.folder());
  } catch (const InputError& error) {
    where.fail(error.what());
  }
}

}  // namespace packsim
