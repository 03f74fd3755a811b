// The quantities that every folder counts in, and the integer arithmetic of blocking them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace packsim {

using Index = std::int64_t;
using Bytes = std::int64_t;
using Address = std::int64_t;
using Cycles = std::int64_t;
using Picoseconds = std::int64_t;
using Macs = std::int64_t;
using Byte = std::uint8_t;
__extension__ using Wide = __int128;

inline constexpr Bytes kKiB = 1024;

// For a >= 0 and b > 0. Most divisors are 1, and a division is slow.
constexpr Index ceil_div(Index a, Index b) { return b == 1 ? a : (a + b - 1) / b; }
constexpr Index round_up(Index a, Index grain) { return ceil_div(a, grain) * grain; }

constexpr double to_real(Index n) { return static_cast<double>(n); }

}  // namespace packsim
