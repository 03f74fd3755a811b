// How the work and the transfers of a mapping overlap. Any one of four resources can be what the
// others wait for, so there are four paths from the stage's start to its end. All is in cycles.
#pragma once

#include "sim/compiler/mapper/transfers.h"

namespace packsim {

struct MappedStage {
  const Config& config;
  const WindowShape& shape;
  const Mapping& mapping;
  const BlockCounts& counts;
  const Transfers& transfers;
  double dram_latency;
  double work;    // of the busiest engine, on all its reductions
  double finish;  // of the vector unit, on one full block of results
};

class CriticalPaths {
 public:
  // What the stage refers to must outlive it.
  explicit CriticalPaths(const MappedStage& stage);

  double through_engine() const;
  double through_memory() const;
  double through_vector_unit() const;
  // A bank takes new sums only when its results have been finished and stored.
  double through_accumulator_bank() const;

  // For which DRAM, or else an engine's transposer, is busy.
  double memory_time() const { return memory_; }

 private:
  double transfer_time(double bytes, double dram_cycles) const;
  double transfer_time(const OperandTransfers& operand) const;
  double memory_busy() const;
  double start_up() const;
  double fetch_stalls() const;
  double exposed_fetch(const OperandTransfers& operand, bool one_bank, double queued) const;
  double triangle_stalls() const;

  MappedStage s_;
  const Transfers& t_;
  double rounds_;
  double products_;       // commands of one engine: a block of the reduction in a round
  double turn_per_byte_;  // in the transposer
  double load_per_byte_;  // in it, or else waiting for room in staging
  // The first block of channels is the short one. This is its share of a full one, and its work.
  double first_share_;
  double first_work_;
  double first_fetch_;  // of a full block of both operands
  double store_;        // of a full block
  double start_up_;     // before the engine has steady work
  double memory_;
};

}  // namespace packsim
