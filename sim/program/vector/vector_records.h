// The records that the vector unit runs an action as, but for a plain requantisation. Both its cost
// and the program's image follow from these.
//
// The hardware knows no padding, diagonal or edge. Wherever the elements of a block differ in what
// is done to them, the block is cut into parts that are each a record.
#pragma once

#include <functional>

#include "sim/arch/core_shape.h"
#include "sim/program/rtl_sizes.h"
#include "sim/program/vector/lane_steps.h"

namespace packsim {

// Lines of consecutive columns.
struct LineWalk {
  struct Loop {
    Index count = 1;
    StreamsFields stride;
  };

  Index columns = 1;          // of the longest line
  StreamsFields start;        // with the `columns` of the first
  StreamsFields column;       // from one to the next
  std::array<Loop, 3> loops;  // over the lines; leading steps serve a whole round of the first
  TapsFields taps;
  FractionFields fraction;  // along the first
  JoiningCode total = JoiningCode::sum;

  explicit LineWalk(Index length) : columns(length), start{.columns = length} {}
};

class VectorRecords {
 public:
  VectorRecords(const VectorShape& shape, const RtlAddresses& addresses)
      : shape_(shape), addresses_(addresses) {}
  virtual ~VectorRecords() = default;

  // Hands each record of the action to `take`, in order and without its ports.
  void add(const Action& action);

  // For the functions that it calls.
  const VectorShape& shape() const { return shape_; }
  Address at(Place place) const { return addresses_.of(place); }
  Address at(Address in_accumulators) const { return at(Place{.address = in_accumulators}); }
  // With the width that takes the fewest cycles.
  void sweep(const LineWalk& walk, const LaneSteps& steps);
  // Likewise, and with or without leading steps.
  void sweep_either(const LineWalk& walk, const std::function<LaneSteps(bool leads)>& steps);
  virtual void take(const RowsFields& rows) = 0;

 protected:
  // `columns` are those of all its lines together, about.
  virtual void take(const SweepFields& sweep, Index columns) = 0;

 private:
  SweepFields fastest(const LineWalk& walk, const LaneSteps& steps) const;

  VectorShape shape_;
  const RtlAddresses& addresses_;
};

// In element_records.cpp, window_records.cpp, row_records.cpp and index_records.cpp.
void add_records(const Requantise& action, VectorRecords& records);
void add_records(const LoadTable& action, VectorRecords& records);
void add_records(const Combine& action, VectorRecords& records);
void add_records(const GainAndBias& action, VectorRecords& records);
void add_records(const PoolWindows& action, VectorRecords& records);
void add_records(const Resample& action, VectorRecords& records);
void add_records(const LocalResponse& action, VectorRecords& records);
void add_records(const RowMaximum& action, VectorRecords& records);
void add_records(const RowExponentials& action, VectorRecords& records);
void add_records(const RowShares& action, VectorRecords& records);
void add_records(const RowMoments& action, VectorRecords& records);
void add_records(const RowNormalise& action, VectorRecords& records);
void add_records(const RowResults& action, VectorRecords& records);
void add_records(const RunningSum& action, VectorRecords& records);
void add_records(const Enumerate& action, VectorRecords& records);

}  // namespace packsim
