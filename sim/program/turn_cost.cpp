#include "sim/program/turn_cost.h"

#include <unordered_map>

#include "sim/program/turn_plan.h"

namespace packsim {
namespace {

// All that a plan depends on.
struct TurnKind {
  TransposerShape shape;
  TurnEnd source;
  TurnEnd target;
  std::array<Piece::Axis, Piece::kAxes> axes{};

  bool operator==(const TurnKind&) const = default;
};

struct TurnKindHash {
  std::size_t operator()(const TurnKind& kind) const {
    auto hash = static_cast<std::size_t>(kind.source.granule * 64 + kind.target.granule);
    for (const Piece::Axis& axis : kind.axes) {
      hash =
          hash * 0x9e3779b97f4a7c15 +
          static_cast<std::size_t>(axis.count + (axis.far_stride << 12) + (axis.near_stride << 32));
    }
    return hash;
  }
};

// A run has millions of pieces, but few kinds of them.
TurnCost planned_beats(const TurnKind& kind, const Piece& piece) {
  constexpr std::size_t kMostKinds = 1 << 15;
  static thread_local std::unordered_map<TurnKind, TurnCost, TurnKindHash> known;
  if (const auto found = known.find(kind); found != known.end()) return found->second;
  if (known.size() == kMostKinds) known.clear();
  const TurnPlan plan = plan_turn(kind.shape, piece, kind.source, kind.target);
  return known[kind] = {.fill = plan.fill.beats(), .drain = plan.drain.beats()};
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
