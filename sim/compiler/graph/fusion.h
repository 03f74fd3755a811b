// Finds the chains of stages that are faster tile by tile.
//
// Each possible chain is searched, and held against the same stages apart. Those that save most
// together are chosen, and as far as a fixed effort allows, both ways of each are first rehearsed.
#pragma once

#include <functional>

#include "sim/compiler/chain/chain_search.h"
#include "sim/compiler/graph/shared_placement.h"
#include "sim/compiler/graph/stage.h"
#include "sim/compiler/mapper/mapper.h"

namespace packsim {

// Of these stages alone, as they stand.
using ProgramOfStages = std::function<std::unique_ptr<Program>(Range stages)>;

struct ChainOption {
  ChainMembers members;
  Range stages;
  std::vector<RankedChoice> choices;  // the best first
  Index pinned_links = 0;             // members whose result is pinned to tiles
  bool chosen = false;                // no two of those share a stage
};

// The chosen chains, and for a ranking their close rivals. The tasks must have been mapped apart.
std::vector<ChainOption> find_chains(const Graph& graph, const SharedPlacement& shared,
                                     const Rehearsal& rehearsal, const ProgramOfStages& apart,
                                     Mapper::Wanted wanted);

}  // namespace packsim
