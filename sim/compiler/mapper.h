// Chooses a job's mapping. Every candidate that fits the buffers is ranked by the estimate. The
// best few are then rehearsed, as many as a fixed effort allows: the smaller a layer, the more its
// time hangs on details that no estimate has, and the more rehearsals it gets.
#pragma once

#include <map>

#include "sim/compiler/estimate.h"
#include "sim/compiler/window_task.h"
#include "sim/program/program.h"

namespace packsim {

// The cycles that a program takes on the hardware, without values.
using Rehearsal = std::function<Cycles(Program&)>;

class Mapper {
 public:
  // Without a rehearsal, the estimate decides.
  Mapper(const Config& config, Rehearsal rehearsal)
      : config_(config), rehearsal_(std::move(rehearsal)) {}

  // Throws an InputError if no mapping with the step's pins is legal for its job, and fits.
  void check(const Job& job, const Step& step) const;
  // The estimate of the best mapping; infinite if there is none.
  double estimate(const Job& job, const Mapping& pinned);
  Mapping choose(const WindowTask& task, const Mapping& pinned);

 private:
  struct Finalist {
    Mapping mapping;
    Estimate estimate;
  };
  struct Search {
    std::vector<Finalist> finalists;  // best first
    std::optional<Mapping> choice;
  };

  Search& search(const Job& job, const Mapping& pinned);
  void rank(const Job& job, const Mapping& pinned, bool fine, std::vector<Finalist>& best) const;

  const Config& config_;
  Rehearsal rehearsal_;
  std::map<std::pair<Job, Mapping>, Search> searches_;
};

}  // namespace packsim
