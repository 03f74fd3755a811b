// The contents of the lanes' ROMs, from the scalar arithmetic that the golden model uses.
#pragma once

#include <string>

namespace packsim {

// All of rtl/lanes/function_tables.svh. A test holds that file to it.
std::string function_tables_source();

}  // namespace packsim
