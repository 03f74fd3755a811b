// Steps that make several passes over each row of the last axis. Rows that fit a bank are fetched
// once for all passes; a longer row streams through again for each.
#pragma once

#include <functional>

#include "sim/compiler/emit/step_context.h"

namespace packsim {

// Some rows, or the same part of each, in an engine's input buffer.
struct RowBlock {
  int engine = 0;
  Rows rows;         // with the place of their state, which lasts from the first pass to the last
  Range columns;     // of the whole row
  Index widest = 1;  // the columns of a full block
  Address results = 0;

  bool begins_rows() const { return columns.first == 0; }
};

// Gives the vector unit's action for a block. The last pass writes the results, which are stored.
using RowPass = std::function<Action(const RowBlock&)>;
Lowering lower_row_passes(StepContext c, std::vector<RowPass> passes);

// The block's columns of the step's weights and bias, if it has them.
struct RowParameters {
  std::optional<Source> weights;
  std::optional<Source> bias;
};
// Loads them, unless the weight buffer holds them still.
RowParameters load_row_parameters(const StepContext& c, const RowBlock& block);

}  // namespace packsim
