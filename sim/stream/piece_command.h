// What turn_unit is told of a piece: the two moves of its plan, as counts and jumps.
#pragma once

#include "commands/fields.h"
#include "sim/datapath/transposition.h"
#include "sim/program/rtl_sizes.h"

namespace packsim {

// If one side of the turn is staging, the piece begins at `staged_at` in its ring, with a word.
PieceFields piece_command(const Config& config, const RtlAddresses& addresses, const Turn& turn,
                          Address staged_at);

}  // namespace packsim
