// The RTL regression for people, and as JSON and JUnit for programs.
#pragma once

#include <ostream>

#include "sim/verify/regression.h"

namespace packsim {

void write_table(std::ostream& out, const Regression& regression);
void write_json(std::ostream& out, const Regression& regression);
void write_junit(std::ostream& out, const Regression& regression);

}  // namespace packsim
