#include "sim/cli/commands.h"

#include <iostream>

#include "sim/report/text_table.h"

namespace packsim {

OptionNames flag_names() {
  return {.parameters = "--param",
          .settings = "--set",
          .inputs = "--input",
          .skip_unsupported = "--skip-unsupported",
          .layers = "--layers",
          .timing_only = "--timing-only",
          .exact = "--exact",
          .slurm = "--slurm",
          .where_the_config_goes = "after -c"};
}

void tell_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes)
    std::cerr << "packsim: warning: " << printable(note) << '\n';
}

}  // namespace packsim
