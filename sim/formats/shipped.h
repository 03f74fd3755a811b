// Finding the workloads, configs and other files that come with packsim.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/document/node.h"

namespace packsim {

class ShippedFiles {
 public:
  // `folder` is an installation's share/packsim. If it is empty, that of the running program.
  explicit ShippedFiles(std::filesystem::path folder = {});

  // Throws an EnvironmentError if the files are not there.
  const std::filesystem::path& folder() const;
  // The names of the YAML files in a subfolder, sorted.
  std::vector<std::string> names(const std::string& subfolder) const;
  // The file at `name`, relative to `base`, or else the shipped file of that name. `kind` is what
  // to call it in a message.
  std::filesystem::path locate(const std::string& name, const std::string& subfolder,
                               const std::string& kind,
                               const std::filesystem::path& base = {}) const;
  // The same for a name in a file, with that place in any message.
  std::filesystem::path locate_at(const Where& where, const std::string& name,
                                  const std::string& subfolder, const std::string& kind) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace packsim
