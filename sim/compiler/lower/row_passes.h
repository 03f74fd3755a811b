// Steps that make several passes over each row. A row is the elements along some axes, which the
// transposer brings together. Rows that fit a bank are fetched once for all passes; a longer row
// streams through again for each.
#pragma once

#include <functional>

#include "sim/compiler/emit/step_context.h"

namespace packsim {

// The axes of a row-major tensor, outermost first: those that tell the rows apart, and those along
// a row. A block spans at most the last two of each.
struct RowAxes {
  struct Axis {
    Index extent = 1;
    Index stride = 0;
  };
  std::vector<Axis> rows;
  std::vector<Axis> columns;
};

RowAxes row_axes(const Shape& shape, const std::vector<bool>& along_a_row);

// Some rows, or the same part of each, in an engine's input buffer.
struct RowBlock {
  int engine = 0;
  Rows rows;      // with the place of their state, which lasts from the first pass to the last
  Range columns;  // of the whole row
  Index first_row = 0;
  Index run = 1;     // the columns along their last axis
  Index widest = 1;  // the weights of a full block
  Address results = 0;

  bool begins_rows() const { return columns.first == 0; }
};

// Gives the vector unit's action for a block.
using RowPass = std::function<Action(const RowBlock&)>;

struct RowWork {
  RowAxes axes;
  // The last of these writes a result for each element, unless there is a `summary`.
  std::vector<RowPass> passes;
  RowPass summary;  // which follows them, and writes one result for each row
  // The step's weights and bias belong to the last axis of the rows and the last but one of the
  // columns, as a group norm's do. Otherwise they belong to the columns.
  bool parameters_by_run = false;
};

Lowering lower_row_passes(StepContext c, RowWork work);

// The block's part of the step's weights and bias, if it has them.
struct RowParameters {
  std::optional<Source> weights;
  std::optional<Source> bias;
};
// Loads them, unless the weight buffer holds them still.
// They are a matrix of this size, of which the block has this box.
RowParameters load_row_parameters(const StepContext& c, const RowBlock& block,
                                  std::array<Index, 2> size, const Box& box);

}  // namespace packsim
