// From a program to the bytes that pack_core runs.
#pragma once

#include <vector>

#include "sim/program/program.h"

namespace packsim {

// The program is `config`'s, and `core` is the config that the RTL is built for. That is the same,
// or has larger buffers. Throws an InputError for a size that a field cannot hold.
std::vector<Byte> encode_program(const Config& config, const Config& core, Program& program);

}  // namespace packsim
