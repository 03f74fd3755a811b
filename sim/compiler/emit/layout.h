// Where each operand lies in DRAM, and in which unfolding.
//
// Under `dram.layout: blocked` a feature map is cut into storage blocks, unless some step reads or
// writes it as a matrix or reorders its axes. Every other tensor is row-major, so a reshape is the
// same bytes under another name, and so is a slice whose elements follow each other.
#pragma once

#include "models/workload/workload.h"
#include "sim/arch/config.h"
#include "sim/program/view.h"

namespace packsim {

struct Placement {
  OperandId owner = 0;  // the operand whose allocation this is: itself, unless it is such a view
  View stored;          // all of it, as it lies in DRAM
  View logical;         // the same axes, as it lies in a Tensor
  // Its step writes it straight into the concatenation that reads it.
  bool joined_in_place = false;
};

class Layout {
 public:
  Layout(const Workload& workload, const Config& config);

  const Placement& operator[](OperandId id) const { return placements_[id]; }
  // The program lies behind all tensors, from here on.
  Address end() const { return end_; }
  // A row-major operand along any axes; `offset` and `strides` count elements.
  View strided(OperandId id, const Dims& extent, const Dims& strides, Index offset = 0) const;
  View matrix(OperandId id, Index rows, Index columns) const {
    return strided(id, {1, 1, rows, columns}, {0, 0, columns, 1});
  }

  // From now on sees weights of [filters, channels, ...] along these of their axes, as the engine
  // takes them. Returns that view.
  View as_filters(OperandId id, Shape shape, const Dims& order);
  // Weights are constants, so they can be stored in the very blocks that are fetched.
  void block_weights(OperandId id, const Dims& block) { placements_[id].stored.block = block; }
  void join_in_place(OperandId id) { placements_[id].joined_in_place = true; }
  // Room for a table that is no operand. Its View's tensor is that of `belongs_to`.
  View add_table(OperandId belongs_to, Index entries, Bytes entry);

 private:
  Address allocate(Bytes bytes);

  std::vector<Placement> placements_;
  Address end_ = 0;
};

}  // namespace packsim
