#include "sim/explore/search.h"

namespace packsim {
namespace {

constexpr Index kRoundsAfterTheFirst = 8;
constexpr int kTriesNearTheFront = 20;

}  // namespace

std::vector<Index> Search::next_round(const ParetoFront& front) {
  const Index share =
      chosen_.empty() ? ceil_div(budget_, 3) : ceil_div(2 * budget_, 3 * kRoundsAfterTheFirst);
  const Index size = std::min(share, budget_ - std::ssize(chosen_));
  std::vector<Index> members;
  for (const auto& member : front.members()) members.push_back(member.first);
  std::vector<Index> round;
  for (int tries = 0; std::ssize(round) < size; ++tries) {
    const bool near = !members.empty() && tries < kTriesNearTheFront && round.size() % 8 != 7;
    const Index point =
        near ? neighbour_of(members[below(std::ssize(members))]) : below(element_count(grid_));
    if (!chosen_.insert(point).second) continue;
    round.push_back(point);
    tries = 0;
  }
  return round;
}

// One or two keys move to the next value in their lists.
Index Search::neighbour_of(Index point) {
  Shape at = coordinates(grid_, point);
  for (Index moves = 1 + below(2); moves > 0; --moves) {
    const Index axis = below(std::ssize(grid_));
    at[axis] = std::clamp<Index>(at[axis] + 2 * below(2) - 1, 0, grid_[axis] - 1);
  }
  Index moved = 0;
  for (std::size_t axis = 0; axis < grid_.size(); ++axis) moved = moved * grid_[axis] + at[axis];
  return moved;
}

}  // namespace packsim
