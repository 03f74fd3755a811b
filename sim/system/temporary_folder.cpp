#include "sim/system/temporary_folder.h"

#include <cstring>

#include "models/tensor/errors.h"

namespace packsim {

TemporaryFolder::TemporaryFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "packsim-XXXXXX").string();
  if (name.find(' ') != std::string::npos) name = "/tmp/packsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw EnvironmentError("cannot create " + name + ": " + std::strerror(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace packsim
