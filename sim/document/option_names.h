// What the caller's users call each option. A message that tells them what to change takes the
// option's name from here, so the library itself knows no command line. The defaults are the names
// of the fields in sim/api.
#pragma once

#include <string>

namespace packsim {

struct OptionNames {
  std::string parameters = "`parameters`";
  std::string settings = "`settings`";
  std::string inputs = "`inputs`";
  std::string shapes = "`shapes`";
  std::string skip_unsupported = "`skip_unsupported`";
  std::string layers = "`layers`";
  std::string timing_only = "`timing_only`";
  std::string exact = "`exact`";
  std::string slurm = "`slurm`";
  std::string where_the_config_goes = "on its own";
};

}  // namespace packsim
