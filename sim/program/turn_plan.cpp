#include "sim/program/turn_plan.h"

#include <numeric>

#include "sim/program/macros.h"
#include "sim/program/sections.h"

namespace packsim {
namespace {

using AxisStride = Bytes Piece::Axis::*;
constexpr AxisStride kRead = &Piece::Axis::far_stride;
constexpr AxisStride kWritten = &Piece::Axis::near_stride;

// Finds the move with the fewest beats from a piece's far side to its near side.
class MoveSearch {
 public:
  MoveSearch(const TransposerShape& shape, const Piece& piece, const TurnEnd& from,
             const TurnEnd& to)
      : shape_(shape), piece_(piece.in_far_order()), from_(from), to_(to), best_(walk(0, 1)) {
    const int rank = std::max(piece_.rank, 2);
    for (int along = 0; along < rank; ++along) {
      for (int across = 0; across < rank; ++across) {
        if (across == along) continue;
        const Move move = walk(along, across);
        const bool read_in_runs = move.axes[0].far_stride == 1;
        if (read_in_runs && move.axes[0].near_stride == 1) {
          try_rows_of_runs(move);
        } else if (along == (across == 0 ? 1 : 0)) {
          try_rows(move, shape_.slots);
        }
        if (read_in_runs && move.axes[1].near_stride == 1) try_tiles(move);
      }
    }
  }

  const Move& best() const { return best_; }

 private:
  // A byte a beat, with these two axes first.
  Move walk(int along, int across) const {
    Move move{.axes = {piece_.axes[along], piece_.axes[across]}};
    int next = 2;
    for (int axis = 0; axis < piece_.rank; ++axis) {
      if (axis != along && axis != across) move.axes[next++] = piece_.axes[axis];
    }
    return move;
  }

  // From one row that takes all the slots, to a row for each slot.
  void try_rows_of_runs(Move move) {
    const auto slots = static_cast<std::uint64_t>(shape_.slots);
    for (int log2 = static_cast<int>(std::bit_width(slots - 1)); log2 >= 0; --log2) {
      move.slots_log2 = log2;
      move.bytes =
          std::min(shape_.run * std::min(Index{1} << log2, shape_.slots), move.axes[0].count);
      try_rows(move, std::max<Index>(shape_.slots >> log2, 1));
    }
  }

  void try_rows(Move move, Index most) {
    move.rows = std::min(most, move.axes[1].count);
    if (move.beats() >= best_.beats()) return;
    // No more fit anywhere than at the start of a word.
    for (const auto& [macros, side] : {std::pair{from_.macros, kRead}, {to_.macros, kWritten}})
      move.rows = runs_at_once(macros, move.axes[1].*side, move.bytes, macros.word, move.rows);
    try_with_fewer_rows(move);
  }

  void try_tiles(Move move) {
    move.turned = true;
    move.rows = std::min(shape_.tile_side(), move.axes[1].count);
    for (move.bytes = std::min(shape_.tile_side(), move.axes[0].count); move.bytes > 1;
         --move.bytes)
      try_with_fewer_rows(move);
  }

  void try_with_fewer_rows(Move move) {
    for (; move.rows > 0 && move.beats() < best_.beats(); --move.rows) {
      if (fits(move, from_, kRead, 0) && fits(move, to_, kWritten, move.turned ? 1 : 0))
        best_ = move;
    }
  }

  // Whether no beat asks a macro for two words, on a side where the bytes along `run_axis` are
  // consecutive.
  static bool fits(const Move& move, const TurnEnd& end, AxisStride side, int run_axis) {
    Bytes granule = end.granule;
    for (int axis = 0; axis < Piece::kAxes; ++axis) {
      if (move.steps(axis) > 1)
        granule = std::gcd(granule, move.portion(axis) * move.axes[axis].*side);
    }
    const Bytes run = move.portion(run_axis);
    const Index runs = move.portion(1 - run_axis);
    constexpr std::array<Bytes, 1> kAlone{};
    return !collide(end.macros, kAlone, run, granule) &&
           runs_at_once(end.macros, move.axes[1 - run_axis].*side, run, granule, runs) == runs;
  }

  const TransposerShape& shape_;
  Piece piece_;
  TurnEnd from_;
  TurnEnd to_;
  Move best_;
};

// The axes in the order of one side's strides.
Piece sorted_by(Piece piece, AxisStride side) {
  std::ranges::sort(std::span(piece.axes).first(piece.rank), {}, [&](const Piece::Axis& axis) {
    return std::pair{axis.*side, axis.far_stride + axis.near_stride};
  });
  return piece;
}

// The piece lies in the bank in the order of its axes, without gaps, but that the stride of the
// axis `padded`, if not the first, is an odd number of words. Nothing if the bank is too small for
// that.
std::optional<TurnPlan> plan_through_bank(const TransposerShape& shape, const Piece& piece,
                                          int padded, const TurnEnd& source,
                                          const TurnEnd& target) {
  const Bytes word = shape.macros.word;
  Piece in = piece;
  Piece out = piece;
  Bytes stride = 1;
  for (int axis = 0; axis < piece.rank; ++axis) {
    if (axis == padded && axis != 0) stride = (ceil_div(stride, word) | 1) * word;
    in.axes[axis].near_stride = out.axes[axis].far_stride = stride;
    stride *= piece.axes[axis].count;
  }
  if (stride > kPieceBankBytes) return std::nullopt;
  const TurnEnd bank{shape.macros, word};
  return TurnPlan{MoveSearch(shape, in, source, bank).best(),
                  MoveSearch(shape, out, bank, target).best()};
}

// The slower move sets the rate of a stream of pieces, and both together the time of one.
std::pair<Cycles, Cycles> rate_then_time(const TurnPlan& plan) {
  const Cycles fill = plan.fill.beats();
  const Cycles drain = plan.drain.beats();
  return {std::max(fill, drain), fill + drain};
}

}  // namespace

Cycles Move::beats() const {
  Cycles all = steps(0) * steps(1);
  for (int axis = 2; axis < Piece::kAxes; ++axis) all *= axes[axis].count;
  return all;
}

TurnEnd turn_end(const Config& config, std::optional<Buffer> buffer, Address address, Bytes steps) {
  if (!buffer) {
    const MacroSet macros = transposer_shape(config).macros;
    return {macros, macros.word};
  }
  const MacroSet macros = config.macros(*buffer);
  const Address offset = offset_in_bank(config, {*buffer, address}) | steps | macros.word;
  return {macros, offset & -offset};
}

TurnPlan plan_turn(const TransposerShape& shape, const Piece& piece, const TurnEnd& source,
                   const TurnEnd& target) {
  const Cycles least = ceil_div(piece.bytes(), shape.run * shape.slots);
  const Piece joined = piece.in_far_order();
  const std::array orders{joined, sorted_by(joined, kWritten)};
  std::optional<TurnPlan> best;
  for (int padded = 0; padded < joined.rank; ++padded) {
    for (const Piece& order : orders) {
      const auto plan = plan_through_bank(shape, order, padded, source, target);
      if (plan && (!best || rate_then_time(*plan) < rate_then_time(*best))) best = plan;
      if (rate_then_time(best.value()).first == least) return best.value();
    }
  }
  return best.value();
}

}  // namespace packsim
