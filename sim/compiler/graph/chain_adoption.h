// Puts chains into a plan's stages.
//
// A chain was chosen as if it ran alone. In a small workload, what overlaps with its first and last
// blocks can matter more. So there the whole is rehearsed with one change after another: a chain
// left out, cut in another way, or taken in the place of others.
#pragma once

#include "sim/compiler/graph/fusion.h"

namespace packsim {

// With fewer trials than this, the chosen chains are taken as they are.
inline constexpr Index kFewestChainTrials = 8;

// `time` rehearses the whole workload as the stages stand, and is called at most `trials` times.
void adopt_chains(const Graph& graph, const std::vector<ChainOption>& options, Index trials,
                  const std::function<Cycles()>& time);

}  // namespace packsim
