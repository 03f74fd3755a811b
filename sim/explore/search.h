// Chooses the points of a space that is too large for a grid. The first third of the budget is
// drawn at random. After that each round takes neighbours of the front so far, and a few strangers.
// The choice depends only on the seed and the results, so not on the processes or on a resume.
#pragma once

#include <set>

#include "models/tensor/random.h"
#include "sim/explore/front.h"
#include "sim/explore/sweep.h"

namespace packsim {

class Search {
 public:
  Search(Shape grid, const Sweep::Search& wanted)
      : grid_(std::move(grid)), budget_(wanted.budget), chance_(wanted.seed) {}

  // Empty once the budget is spent.
  std::vector<Index> next_round(const ParetoFront& front);

 private:
  Index below(Index end) { return static_cast<Index>(chance_.word(rolls_++) % end); }
  Index neighbour_of(Index point);

  Shape grid_;
  Index budget_;
  RandomStream chance_;
  std::uint64_t rolls_ = 0;
  std::set<Index> chosen_;
};

}  // namespace packsim
