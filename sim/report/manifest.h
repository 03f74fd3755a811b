// The manifest.json of `packsim compile`; docs/core.md has its fields.
#pragma once

#include <ostream>

#include "sim/run/image.h"

namespace packsim {

// `expected` gives the path of an output's files, without their endings.
void write_manifest(std::ostream& out, const Image& image,
                    const std::function<std::string(const std::string& output)>& expected);

}  // namespace packsim
