#include "sim/cosim/macros/piece_driver.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/stream/piece_command.h"

namespace packsim {

PieceDriver::PieceDriver(EngineTop& top)
    : top_(top),
      command_(top.model(), "piece"),
      clock_(top.model().port("piece_clk_i")),
      done_(top.model().port("piece_done_o")),
      staging_(top.model(), transposer_shape(top.config())),
      expected_(top.config()) {}

void PieceDriver::offer(const Turn& turn, Cycles arrival) {
  const TurnCost cost = turn.cost(top_.config());
  Pending piece{.turn = turn,
                .arrival = arrival,
                .due = expected_.turn(arrival, cost),
                .alone = cost.fill + cost.drain + expected_.latency()};
  if (!turn.source) piece.staged_at = staging_.take_inbound(turn.staged_bytes());
  if (!turn.target) piece.staged_at = staging_.take_outbound(turn.piece.bytes());
  pending_.push_back(piece);

  const Cycles cut_off = pending_.size() == 1 ? top_.model().false_start(piece.alone) : 0;
  if (cut_off == 0) return;
  for (Cycles cycle = 0; cycle < cut_off; ++cycle) {
    if (tick(arrival)) break;
  }
  command_.withdraw();
  top_.reset();
  taken_ = 0;
  top_.memory().undo_changes();
}

bool PieceDriver::run(Cycles cycle) {
  const RtlBench& bench = top_.model().bench();
  const Pending& oldest = pending_.front();
  check_progress(bench, "transposer", ++waited_, oldest.alone);
  if (!tick(cycle)) return false;
  if (cycle + 1 != oldest.due) {
    cycles_differ(bench, fmt::format("a piece of {} bytes", oldest.turn.piece.bytes()),
                  std::to_string(cycle + 1 - oldest.arrival),
                  std::to_string(oldest.due - oldest.arrival));
  }
  collect(oldest);
  pending_.pop_front();
  --taken_;
  waited_ = 0;
  return true;
}

bool PieceDriver::tick(Cycles cycle) {
  if (taken_ < pending_.size() && pending_[taken_].arrival <= cycle && command_.free())
    send(pending_[taken_]);
  top_.settle(clock_);
  const bool takes = command_.taken();
  const bool done = done_.bit();
  if (done && taken_ == 0)
    throw CheckError("the RTL's transposer reports the end of a piece that it has not taken");
  top_.edge(clock_);
  if (takes) command_.withdraw();
  taken_ += takes ? 1 : 0;
  return done;
}

// The target is loaded too, as only what changes there is taken out again.
void PieceDriver::send(const Pending& piece) {
  const Turn& turn = piece.turn;
  if (turn.source) {
    load_far_side(*turn.source, turn.piece);
  } else {
    staging_.write_inbound(piece.staged_at, {turn.staging, turn.staging + turn.staged_bytes()});
  }
  if (turn.target) load_far_side(*turn.target, turn.piece.reversed());
  const RtlAddresses& addresses = top_.addresses();
  command_.offer(
      packed(piece_command(top_.config(), addresses, turn, piece.staged_at), addresses.sizes()));
}

// Only its own bytes: an earlier piece may be writing those between them.
void PieceDriver::load_far_side(Buffer buffer, const Piece& piece) {
  piece.in_far_order().for_each_run([&](Address address, Bytes bytes) {
    top_.memory().load({buffer, address}, bytes);
  });
}

void PieceDriver::collect(const Pending& piece) {
  const Turn& turn = piece.turn;
  Footprint written;
  if (turn.target) {
    written.add({.place = {*turn.target, turn.piece.near},
                 .span = turn.piece.near_span(),
                 .written = turn.piece.bytes()});
  } else {
    staging_.read_outbound(piece.staged_at, {turn.staging, turn.staging + turn.piece.bytes()});
  }
  top_.memory().store_changes(written);
}

}  // namespace packsim
