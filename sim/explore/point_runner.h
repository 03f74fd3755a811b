// Runs the points of a sweep that its folder lacks, each workload of each in a process of its own.
#pragma once

#include <map>

#include "sim/explore/point_store.h"
#include "sim/explore/sweep.h"
#include "sim/run/workers.h"

namespace packsim {

class PointRunner {
 public:
  PointRunner(const Sweep& sweep, const PointStore& store, int jobs);

  // Where its result is, or will be. With `check` the run has values and the golden model.
  PointKey start(Index point, std::size_t workload, bool check = false);
  // Whether `start` would find nothing to do.
  bool has(Index point, std::size_t workload);
  void wait() { workers_.wait_for_all(); }
  // From now on a crash that the folder holds stays as it is.
  void accept_crashes() { retries_ = false; }
  Index runs() const { return runs_; }

 private:
  struct Loaded {
    Workload workload;
    std::uint64_t digest;
  };
  struct Inputs {
    PointKey key;
    const Workload* workload;  // null if the point is illegal
    Config config;
    std::string problem;
  };

  const Loaded& load(Index point, std::size_t workload);
  Inputs inputs_of(Index point, std::size_t workload, bool check);

  const Sweep& sweep_;
  const PointStore& store_;
  Workers workers_;
  std::uint64_t program_;  // a digest of packsim itself
  std::map<std::pair<std::size_t, std::vector<std::string>>, Loaded> recent_;
  bool retries_ = true;
  Index runs_ = 0;
};

}  // namespace packsim
