// IEEE 754's binary16, by its bits.
#pragma once

#include <cstdint>

namespace packsim {

double from_float16(std::uint16_t bits);
// To the nearest, with ties to even. What is too large becomes infinite.
std::uint16_t to_float16(double value);

}  // namespace packsim
