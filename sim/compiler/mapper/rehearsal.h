// How the compiler asks the hardware what a program takes.
#pragma once

#include <functional>
#include <optional>

#include "sim/compiler/emit/stream.h"
#include "sim/program/deadline.h"

namespace packsim {

// The cycles that a program takes without values. If it has a deadline and misses that, any number
// between the deadline and those.
using Rehearsal = std::function<Cycles(const Config&, Program&, const Deadline*)>;

// Rehearses what `lower` makes of so many stages. The cycles are exact up to `of_interest`.
Cycles rehearse_lowering(const Rehearsal& rehearsal, const Config& config, std::size_t stages,
                         const Stream::Lower& lower, std::optional<Cycles> of_interest);

}  // namespace packsim
