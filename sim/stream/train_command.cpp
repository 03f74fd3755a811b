#include "sim/stream/train_command.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/stream/piece_command.h"

namespace packsim {
namespace {

// Turns strides into jumps, from the fastest loop on.
class Jumps {
 public:
  Bytes next(Index count, Bytes stride) {
    if (count == 1) return 0;
    const Bytes jump = stride - std::exchange(moved_, moved_ + (count - 1) * stride);
    if (std::abs(jump) <= INT32_MAX) return jump;
    throw InputError(
        fmt::format("a transfer steps {} bytes through memory, and the core's steps are below 2 "
                    "GiB; make the tensor smaller",
                    jump));
  }

 private:
  Bytes moved_ = 0;  // by the faster loops, at their last steps
};

FarRunsFields runs_of(const Piece& piece) {
  const Piece::Run run = piece.run();
  FarRunsFields runs{.bytes = run.bytes};
  Jumps jumps;
  for (int axis = run.axes; axis < piece.rank; ++axis) {
    const Piece::Axis& along = piece.axes[axis];
    runs.loop.at(axis - run.axes) = {along.count - 1, jumps.next(along.count, along.far_stride)};
  }
  return runs;
}

}  // namespace

TrainFields train_command(const Config& config, const RtlAddresses& addresses,
                          const Transfer& transfer, const Train& train) {
  const Turn turn(transfer, train, 0, nullptr);
  TrainFields fields{.room = turn.staging_room(config),
                     .piece = piece_command(config, addresses, turn, 0)};
  if (transfer.route == Transfer::Route::forward) {
    fields.start = fields.piece.drain.address;
  } else {
    fields.start = train.first.far;
    fields.runs = runs_of(train.first);
  }

  Jumps far;
  Jumps near;
  for (int i = 0; i < Train::kLoops; ++i) {
    const Piece::Axis& loop = train.loops[i];
    fields.loop[i] = {loop.count - 1, far.next(loop.count, loop.far_stride),
                      near.next(loop.count, loop.near_stride)};
  }
  return fields;
}

}  // namespace packsim
