#include "sim/cli/commands.h"

#include <iostream>

#include "sim/report/text_table.h"

namespace packsim {

void tell_notes(const std::vector<std::string>& notes) {
  for (const std::string& note : notes)
    std::cerr << "packsim: warning: " << printable(note) << '\n';
}

}  // namespace packsim
