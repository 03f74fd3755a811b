// A folder of scratch files, which goes when this does. Its path has no spaces, as Verilator's
// makefiles cannot work in one that has.
#pragma once

#include <filesystem>

namespace packsim {

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace packsim
