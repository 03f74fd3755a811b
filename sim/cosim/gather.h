// Walks a Product in the order of its Schedule, and says which bytes of the banks make up each
// beat. It stands in for the address generators in front of the RTL engine.
#pragma once

#include <vector>

#include "sim/program/schedule.h"

namespace packsim {

// The sizes of one lane's share of the RTL's channels.
struct BeatShape {
  Index input_bytes;
  Index weight_bytes;
  Index points = 1;  // outputs of a step

  explicit BeatShape(const EngineConfig& engine);
};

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
  void inputs(Index lane, Index step, std::vector<Index>& offsets) const;
  // Of one output of the step: the only one, or one of a Winograd tile's, row by row.
  Destination destination(Index lane, Index step, Index point) const;

 private:
  // What one place of a beat holds in this pass.
  struct Element {
    Index group = kNothing;
    Index channel = 0;
    Index tap = 0;  // row by row in the kernel, or in Winograd's square of points
  };

  Element element_at(Index place) const;
  // The first output of a lane's step: (image, y, x).
  std::array<Index, 3> corner(Index lane, Index step) const;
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
