// The block sizes and engine splits that the mapper tries. A pinned choice is the only one tried.
#pragma once

#include <vector>

#include "sim/compiler/job.h"

namespace packsim {

struct Candidates {
  std::vector<Mapping> filter_blocks;    // groups, z, w, kernel_y, kernel_x and lanes
  std::vector<Mapping> position_blocks;  // batch, y and x, smallest first
  std::vector<Mapping> splits;           // position_engines and filter_engines

  // `fine` adds every size down to one element, for buffers too small for the usual grain.
  Candidates(const Config& config, const Job& job, const Mapping& pinned, bool fine);
};

// The smallest block that the pins allow.
Mapping smallest(const Job& job, const Mapping& pinned);

}  // namespace packsim
