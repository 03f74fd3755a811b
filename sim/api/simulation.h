// A workload that is compiled for a config. It can be run any number of times.
#pragma once

#include <ostream>

#include "sim/document/option_names.h"
#include "sim/run/options.h"
#include "sim/run/result.h"

namespace packsim {

class Image;
class Plan;

enum class MapperSearch {
  rehearsed,  // the best mappings by the estimate are then timed on the machine
  estimated,  // the estimate decides, so compiling starts no simulation
};

class Simulation {
 public:
  // Throws an InputError for a pinned mapping that cannot be had.
  Simulation(std::shared_ptr<const Workload> workload, const Config& config, MapperSearch search,
             OptionNames names);

  // Throws an InputError before it starts if the values would not fit the host's memory, or the
  // workload the RTL. A CheckError is the RTL's assertion or hang; wrong values are in the Result.
  Result run(const RunOptions& options = {}) const;
  // The same, and writes the whole timeline for Perfetto as it goes.
  Result run(RunOptions options, std::ostream& trace) const;
  // Every command of a run with these options.
  void list_program(std::ostream& out, const RunOptions& options = {}) const;

  // For pack_core; it must not outlive this. Throws an InputError if the config has no such core,
  // or the image would not fit the host's memory.
  Image image() const;

  const Plan& plan() const { return *plan_; }

 private:
  std::shared_ptr<const Workload> workload_;
  std::shared_ptr<const Config> config_;
  std::shared_ptr<const Plan> plan_;  // which refers to both
  OptionNames names_;
};

}  // namespace packsim
