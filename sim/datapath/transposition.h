// Rewrites bytes from one unfolding to the other. Both pointers are address 0 of their side.
#pragma once

#include "sim/datapath/buffers.h"
#include "sim/program/piece.h"
#include "sim/program/sections.h"
#include "sim/program/turn_cost.h"

namespace packsim {

void copy_to_near(const Piece& piece, const Byte* far, Byte* near);
void copy_to_far(const Piece& piece, const Byte* near, Byte* far);

// What the transposer does with one piece of a transfer.
struct Turn {
  using Space = std::optional<Buffer>;  // or else the piece's room in staging

  Turn(const Transfer& transfer, const Train& of_transfer, Index number, Byte* room);
  Turn(const Transfer& transfer, const Piece& alone, Byte* room)
      : Turn(transfer, {alone}, 0, room) {}

  Byte* side(Space space, Buffers& buffers) const {
    return space ? buffers.at({*space, 0}) : staging;
  }
  TurnCost cost(const Config& config) const { return turn_cost(config, train, source, target); }
  // That it has in staging.
  Bytes staged_bytes() const {
    return source && target ? 0 : source ? piece.near_span() : piece.far_span();
  }
  // That, in whole words of staging's macros.
  Bytes staging_room(const Config& config) const;
  // The shared ports that the fill reads through, and the drain writes through.
  PortSet source_ports(const Config& config) const;
  PortSet target_ports(const Config& config) const;

  // Both go from their far side to their near side. All of a train share their plan and ports.
  Train train;
  Piece piece;
  Space source;
  Space target;
  Byte* staging;
};
void apply(const Turn& turn, Buffers& buffers);

}  // namespace packsim
