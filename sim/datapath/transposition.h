// Rewrites bytes from one unfolding to the other. Both pointers are address 0 of their side.
#pragma once

#include "sim/program/piece.h"

namespace packsim {

void copy_to_near(const Piece& piece, const Byte* far, Byte* near);
void copy_to_far(const Piece& piece, const Byte* near, Byte* far);

}  // namespace packsim
