// The one rule of a buffer that is made of macros: in a cycle, each macro gives or takes one word.
//
// A unit reads or writes a beat of runs through a crossbar. A run is up to a word's worth of bytes
// from any address, so it may touch two words. Runs that touch one word share it. A beat whose
// words would meet in a macro is cut into several by whoever plans the command; no hardware
// arbitrates.
//
// A command's beats are the same runs at shifting addresses. So each question here is asked once,
// for every shift that is a multiple of a `granule`: the gcd of the command's address and steps.
#pragma once

#include <span>

#include "sim/arch/config.h"

namespace packsim {

// Whether runs of `run` bytes from these offsets can ask one macro for two words.
bool collide(const MacroSet& macros, std::span<const Bytes> starts, Bytes run, Bytes granule);

// How many runs that lie `stride` apart never collide; from 1 up to `most`.
Index runs_at_once(const MacroSet& macros, Bytes stride, Bytes run, Bytes granule, Index most);

}  // namespace packsim
