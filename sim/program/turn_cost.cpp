#include "sim/program/turn_cost.h"

#include "models/tensor/memo.h"
#include "sim/program/turn_plan.h"

namespace packsim {
namespace {

// All that a plan depends on.
struct TurnKind {
  TransposerShape shape;
  TurnEnd source;
  TurnEnd target;
  std::array<Piece::Axis, Piece::kAxes> axes{};
};

// A run has millions of pieces, but few kinds of them.
TurnCost planned_beats(const TurnKind& kind, const Piece& piece) {
  static thread_local Memo<TurnKind, TurnCost> known(1 << 15);
  return known.answer(kind, [&] {
    const TurnPlan plan = plan_turn(kind.shape, piece, kind.source, kind.target);
    return TurnCost{.fill = plan.fill.beats(), .drain = plan.drain.beats()};
  });
}

}  // namespace

TurnCost turn_cost(const Config& config, const Train& train, std::optional<Buffer> source,
                   std::optional<Buffer> target) {
  const Piece& piece = train.first;
  const Cycles ideal = ceil_div(piece.bytes(), config.turn_rate());
  if (!config.has_macros()) return {.fill = ideal, .drain = ideal};
  TurnKind kind{transposer_shape(config), turn_end(config, source, piece.far, train.far_steps()),
                turn_end(config, target, piece.near, train.reversed().far_steps())};
  std::copy_n(piece.axes.begin(), piece.rank, kind.axes.begin());
  TurnCost cost = planned_beats(kind, piece);
  cost.conflict = std::max(cost.fill, cost.drain) - ideal;
  return cost;
}

}  // namespace packsim
