#include "sim/stream/piece_command.h"

#include <stdexcept>

#include "sim/program/turn_plan.h"

namespace packsim {
namespace {

// All but the move's end outside the transposer.
MoveFields fields_of(const Move& move) {
  const auto last_portion = [&](int axis) {
    return move.axes[axis].count - (move.steps(axis) - 1) * move.portion(axis);
  };
  MoveFields fields{.turned = move.turned,
                    .slots_log2 = move.slots_log2,
                    .bytes = move.bytes,
                    .last_bytes = last_portion(0),
                    .rows = move.rows,
                    .last_rows = last_portion(1)};
  // The stride of an axis that is never walked may be too long for a field, so it is left out.
  const int written_across = move.turned ? 0 : 1;
  if (move.rows > 1) fields.read_pitch = move.axes[1].far_stride;
  if (move.portion(written_across) > 1) fields.write_pitch = move.axes[written_across].near_stride;

  // How far the faster loops have moved each address by their last steps.
  Bytes read = 0;
  Bytes written = 0;
  for (int axis = 0; axis < Piece::kAxes; ++axis) {
    const Index last = move.steps(axis) - 1;
    if (last == 0) continue;
    const Bytes read_step = move.portion(axis) * move.axes[axis].far_stride;
    const Bytes write_step = move.portion(axis) * move.axes[axis].near_stride;
    fields.loop[axis] = {
        .last = last, .read_jump = read_step - read, .write_jump = write_step - written};
    read += last * read_step;
    written += last * write_step;
  }
  return fields;
}

}  // namespace

PieceFields piece_command(const Config& config, const RtlAddresses& addresses, const Turn& turn,
                          Address staged_at) {
  if (turn.source && turn.source != Buffer::accumulator)
    throw std::logic_error("the transposer reads no buffer but the accumulators");
  const Piece& piece = turn.piece;
  const TurnPlan plan =
      plan_turn(transposer_shape(config), piece,
                turn_end(config, turn.source, piece.far, turn.train.far_steps()),
                turn_end(config, turn.target, piece.near, turn.train.reversed().far_steps()));
  PieceFields command{.fill = fields_of(plan.fill), .drain = fields_of(plan.drain)};
  command.fill.ports = turn.source_ports(config);
  command.fill.address = turn.source ? addresses.of({*turn.source, piece.far}) : staged_at;
  command.drain.ports = turn.target_ports(config);
  command.drain.address = turn.target ? addresses.of({*turn.target, piece.near}) : staged_at;
  return command;
}

}  // namespace packsim
