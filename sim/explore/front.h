// The points that no other is as good as in every objective and better than in one.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

class ParetoFront {
 public:
  using Costs = std::vector<double>;  // lower is better

  void add(Index point, const Costs& costs) {
    if (std::ranges::any_of(members_,
                            [&](const auto& other) { return dominates(other.second, costs); }))
      return;
    std::erase_if(members_, [&](const auto& other) { return dominates(costs, other.second); });
    members_[point] = costs;
  }
  const std::map<Index, Costs>& members() const { return members_; }

 private:
  static bool dominates(const Costs& a, const Costs& b) {
    return a != b && std::ranges::equal(a, b, std::less_equal());
  }

  std::map<Index, Costs> members_;
};

}  // namespace packsim
