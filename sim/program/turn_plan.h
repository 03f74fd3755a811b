// How a transposer that is made of macros moves a piece: from its source into a bank (the fill),
// and from there to its target (the drain). The plan chooses the piece's layout in the bank, and
// for each of the two moves the beat that takes the fewest cycles without two words meeting in a
// macro.
#pragma once

#include <optional>

#include "sim/arch/transposer_shape.h"
#include "sim/program/actions.h"
#include "sim/program/piece.h"

namespace packsim {

// A walk over six axes, the first fastest, that reads by their far strides and writes by their near
// strides. A beat is `bytes` along the first axis by `rows` along the second, or what is left.
struct Move {
  std::array<Piece::Axis, Piece::kAxes> axes{};
  Bytes bytes = 1;
  Index rows = 1;
  int slots_log2 = 0;  // of the crossbars' slots that a row takes
  // The beat is a tile. Its rows are read as runs, and its columns are written as runs.
  bool turned = false;

  // How far a beat reaches along an axis, and how many beats that axis takes.
  Index portion(int axis) const { return axis == 0 ? bytes : axis == 1 ? rows : 1; }
  Index steps(int axis) const { return ceil_div(axes[axis].count, portion(axis)); }
  Cycles beats() const;
};

struct TurnPlan {
  Move fill;  // to address 0 of the bank
  Move drain;
};

// One end of a piece's way, as far as the plan depends on it.
struct TurnEnd {
  MacroSet macros;
  Bytes granule = 0;  // the largest part of a word that divides the piece's address

  bool operator==(const TurnEnd&) const = default;
};
// Without a buffer it is staging, where each piece begins with a word.
// Pieces that share the plan lie multiples of `steps` from the address.
TurnEnd turn_end(const Config& config, std::optional<Buffer> buffer, Address address,
                 Bytes steps = 0);

// The piece goes from its far side to its near side.
TurnPlan plan_turn(const TransposerShape& shape, const Piece& piece, const TurnEnd& source,
                   const TurnEnd& target);

}  // namespace packsim
