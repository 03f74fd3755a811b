// The first half of the mapper's search: every candidate that fits, ordered by the estimate.
#pragma once

#include <functional>

#include "sim/compiler/mapper/estimate.h"

namespace packsim {

struct Finalist {
  Mapping mapping;
  Estimate estimate;
};

// Whether blocks of these sizes are legal for the shape, and fit the banks.
bool is_legal(const Config& config, const WindowShape& shape, const Mapping& m);

// The best mappings, best first. `wanted` says how many, given the effort of simulating the best.
// Unless the search is `thorough`, blocks below the usual grain are tried only in cramped buffers.
std::vector<Finalist> rank_mappings(const Config& config, const WindowShape& shape,
                                    const Mapping& pinned, bool thorough,
                                    const std::function<std::size_t(double effort)>& wanted);

}  // namespace packsim
