// The two outer loops of a mapped shape. In a round every engine takes one block of outputs.
#pragma once

#include <vector>

#include "sim/compiler/window/window_shape.h"

namespace packsim {

// One engine's output block in a round.
struct Portion {
  int engine = 0;
  bool leads_inputs = false;  // it fetches for the engines that differ from it only in filters
  bool leads_weights = false;
  Range batch, y, x, groups, z;

  Index outputs() const { return batch.count * y.count * x.count * groups.count * z.count; }
};

struct Round {
  Index of_positions = 0;  // its place in each loop
  Index of_filters = 0;
  int input_copies = 1;  // the engines that share a block
  int weight_copies = 1;
  std::vector<Portion> portions;
};

class OuterLoops {
 public:
  // Both must outlive it.
  OuterLoops(const WindowShape& shape, const Mapping& mapping);

  Index size() const { return positions_ * filters_; }
  // The length of the inner loop, over which the kept operand stays.
  Index inner() const { return m_.keep == Mapping::Keep::weights ? positions_ : filters_; }
  Round operator[](Index round) const;

 private:
  const WindowShape& shape_;
  const Mapping& m_;
  BlockCounts counts_;
  Index positions_;
  Index filters_;
};

}  // namespace packsim
