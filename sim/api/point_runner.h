// Runs the points of a sweep that its folder lacks, each workload of each in a process of its own.
#pragma once

#include <map>

#include "sim/api/session.h"
#include "sim/system/digest.h"
#include "sim/system/workers.h"

namespace packsim {

class PointRunner {
 public:
  PointRunner(Session& session, const Sweep& sweep, const PointStore& store, int jobs);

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
    LoadedWorkload workload;
    std::uint64_t digest;
  };
  struct Inputs {
    PointKey key;
    const LoadedWorkload* workload;  // null if the point is illegal
    Config config;
    std::string problem;
  };

  const Loaded& load(Index point, std::size_t workload);
  Inputs inputs_of(Index point, std::size_t workload, bool check);
  PointResult measure(const Inputs& inputs, bool check) const;

  Session& session_;
  const Sweep& sweep_;
  const PointStore& store_;
  Workers workers_;
  Digest program_;  // of packsim itself
  std::map<std::pair<std::size_t, std::vector<std::string>>, Loaded> recent_;
  bool retries_ = true;
  Index runs_ = 0;
};

}  // namespace packsim
