// The time of a mapped shape in closed form. It only ranks mappings; no reported figure comes from
// it. It has three parts: what the commands themselves cost (here), what must be moved
// (transfers.h), and how those overlap (critical_path.h).
#pragma once

#include <vector>

#include "sim/compiler/mapper/transfers.h"
#include "sim/program/schedule.h"

namespace packsim {

struct Estimate {
  double cycles = 0;
  double effort = 0;  // of simulating it, in pieces moved
};

// The effort of a command is taken to be this many times as much among so many engines. Searches
// spend a fixed effort, so a change here changes mappings.
inline double crowding(double engines) { return 1 + engines / 32; }

// What the vector unit takes to finish the sums of one full block.
Cycles finishing_cycles(const Config& config, const WindowShape& shape, const Mapping& m,
                        const Pitches::Outputs& pitches);

class Estimator {
 public:
  Estimator(const Config& config, const WindowShape& shape);

  // Fixes groups, z, w, the kernel block, the algorithm, the lanes and the pitches for the calls
  // below.
  void set_filter_block(const Mapping& m, const Pitches& pitches);
  // What the busiest engine, or for a pool its vector unit, spends on the reductions.
  double work_time(const Mapping& m, const BlockCounts& counts) const;
  // No `work_time` of so many position blocks, on one engine, is less. It costs next to nothing.
  double least_work(double position_blocks) const {
    return std::max(issuing_ + position_blocks * each_block_, position_blocks * least_block_);
  }
  // `work` is the mapping's `work_time`.
  Estimate operator()(const Mapping& m, const BlockCounts& counts, double work);

 private:
  // Full and edge blocks differ; a Kind is all the blocks of one size.
  struct Kind {
    Schedule schedule;
    Index taps = 0;  // these two, of a pool
    Index channels = 0;
    double count = 0;
  };

  Schedule schedule_of_block(const Mapping& block, const Pitches& pitches) const;
  double time_of(const Patch& patch) const;

  const Config& config_;
  const WindowShape& shape_;
  TransferCounter transfers_;
  Pitches::Outputs output_pitches_;
  double weights_slowdown_ = 1;  // in the transposer, by conflicts
  std::vector<Kind> kinds_;
  double issuing_ = 0;      // with all positions in one block
  double each_block_ = 0;   // to start and drain the commands of a position block
  double least_block_ = 0;  // for a single position
};

}  // namespace packsim
