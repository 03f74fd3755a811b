#include "sim/formats/shipped.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/tensor/errors.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

namespace fs = std::filesystem;

fs::path given_data_folder;

}  // namespace

void set_data_folder(const fs::path& folder) { given_data_folder = folder; }

fs::path data_folder() {
  std::error_code error;
  fs::path folder =
      !given_data_folder.empty()
          ? given_data_folder
          : fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "share/packsim";
  if (!fs::is_directory(folder / "configs", error)) {
    throw EnvironmentError(
        fmt::format("the shipped files are not in {}; keep the program in the bin folder that it "
                    "was built or installed in",
                    folder.string()));
  }
  return folder;
}

std::vector<std::string> shipped_names(const std::string& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(data_folder() / folder)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem().string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

fs::path locate(const std::string& name, const std::string& folder, const std::string& kind,
                const fs::path& base) {
  std::error_code error;
  if (fs::exists(base / name, error) && !fs::is_directory(base / name, error)) return base / name;
  const std::vector<std::string> names = shipped_names(folder);
  if (std::find(names.begin(), names.end(), lower_case(name)) != names.end()) {
    return data_folder() / folder / (lower_case(name) + ".yaml");
  }
  for (const std::string other : {"workload", "config"}) {
    const std::vector<std::string> theirs = shipped_names(other + "s");
    if (std::find(theirs.begin(), theirs.end(), name) == theirs.end()) continue;
    throw InputError(fmt::format("'{}' is a {}, not a {}; {}", name, other, kind,
                                 suggest("", {names.begin(), names.end()})));
  }
  throw InputError(fmt::format("'{}' is neither a file nor a shipped {}; {}", name, kind,
                               suggest(name, {names.begin(), names.end()})));
}

fs::path locate_at(const Where& where, const std::string& name, const std::string& folder,
                   const std::string& kind) {
  try {
    return locate(name, folder, kind, where.folder());
  } catch (const InputError& error) {
    where.fail(error.what());
  }
}

}  // namespace packsim
