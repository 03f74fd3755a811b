// Walks a Product in the order of its Schedule, and says which bytes of the banks make up each
// beat. It stands in for the address generators in front of the RTL engine.
#pragma once

#include <vector>

#include "sim/program/schedule.h"

namespace packsim {

class Gather {
 public:
  static constexpr Index kNothing = -1;

  struct Destination {
    Index word = 0;     // from the product's sums
    Index columns = 0;  // that are stored
  };

  Gather(const EngineConfig& engine, const Product& product, const Schedule& schedule);

  void begin_pass(Index pass);
  // Whether the pass is the first to write its sums.
  bool overwrites() const { return !product_.accumulate && reduction_pass_ == 0; }

  // Fill `offsets`, one for each element of a lane, with places in the product's block or kNothing.
  void weights(Index lane, Index column, std::vector<Index>& offsets) const;
  Destination inputs(Index lane, Index step, std::vector<Index>& offsets) const;

 private:
  // One element of the reduction.
  struct Element {
    Index group = kNothing;
    Index channel = 0;
    Index kernel_y = 0;
    Index kernel_x = 0;
  };

  // Among the filters of all groups.
  Index first_filter(Index lane) const;

  const EngineConfig& engine_;
  const Product& product_;
  const Schedule& schedule_;
  Index reduction_pass_ = 0;
  Index filter_set_ = 0;
  Index first_group_ = 0;
  Index end_group_ = 0;
  std::vector<Element> elements_;
};

}  // namespace packsim
