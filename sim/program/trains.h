// A transfer as the DMA is told it: trains of pieces that differ only in their addresses. The
// transposer's plan for a piece takes a search, so the compiler makes one for each train.
#pragma once

#include "sim/program/actions.h"
#include "sim/program/piece.h"

namespace packsim {

struct Train {
  static constexpr int kLoops = 3;
  static constexpr Index kLongestLoop = Index{1} << 16;

  Piece first;
  std::array<Piece::Axis, kLoops> loops{};  // over the pieces, the fastest first

  Index pieces() const { return loops[0].count * loops[1].count * loops[2].count; }
  Piece piece(Index number) const;
  // With the two sides changed round.
  Train reversed() const;
  // From the far side's first byte to its last, and a number that divides all its steps.
  Bytes far_span() const;
  Bytes far_steps() const;
};

// The pattern in pieces of at most kPieceBytes in staging, which are as long on the far side as
// they can be. Where the sides are consecutive along different axes, the transposer turns squares
// of `tile` bytes a side, so a piece then takes whole tiles along the near side's axis too. A run
// goes on across a gap of up to `gap` bytes. The first train has the largest pieces.
std::vector<Train> trains_of(const Piece& pattern, Index tile = 1, Bytes gap = 0);
// Of all but a prefetch.
std::vector<Train> trains_of(const Config& config, const Transfer& transfer);

}  // namespace packsim
