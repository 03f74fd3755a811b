// The options as the command spells them. The Python package keeps these, so that its messages and
// its reports' notes are the command's, word for word.
#pragma once

#include "sim/document/option_names.h"

namespace packsim {

OptionNames flag_names();
// For `sweep`, which takes keys of its file in the place of most flags.
OptionNames sweep_names();

}  // namespace packsim
