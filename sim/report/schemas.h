// JSON Schemas for editors, made from the readers' own tables. They know the keys and the choices
// in lower case; the readers take more, and check more.
#pragma once

#include <ostream>
#include <string>

namespace packsim {

// `kind` is workload, config or sweep.
void write_schema(std::ostream& out, const std::string& kind);

}  // namespace packsim
