#include "sim/api/flag_names.h"

namespace packsim {

OptionNames flag_names() {
  return {.parameters = "--param",
          .settings = "--set",
          .inputs = "--input",
          .shapes = "--shape",
          .skip_unsupported = "--skip-unsupported",
          .layers = "--layers",
          .timing_only = "--timing-only",
          .exact = "--exact",
          .slurm = "--slurm",
          .where_the_config_goes = "after -c"};
}

OptionNames sweep_names() {
  OptionNames names = flag_names();
  names.parameters = "vary.params";
  names.inputs = "packsim run --input";
  names.shapes = "the sweep's 'shapes'";
  names.skip_unsupported = "'skip_unsupported: true' in the sweep's file";
  names.timing_only = "a sweep without --check-front";
  names.exact = "'exact: true'";
  names.where_the_config_goes = "under 'config'";
  return names;
}

}  // namespace packsim
