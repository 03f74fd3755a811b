// A design space, as its file describes it. A point is a number in grid order, the last key
// fastest.
#pragma once

#include <filesystem>
#include <limits>

#include "sim/explore/measures.h"
#include "sim/formats/read_context.h"
#include "sim/formats/requests.h"

namespace packsim {

struct SweepAxis {
  std::string key;                     // of the config, or params.NAME
  std::vector<std::string> values;     // as they were written
  std::vector<std::string> arguments;  // for a setting or a parameter, with paths made absolute

  bool is_parameter() const { return key.starts_with("params."); }
};

struct SweepWorkload {
  std::string name;                     // as it was written
  std::string argument;                 // for `run`
  std::vector<std::string> parameters;  // that it has
  bool onnx = false;
};

// A point outside it keeps its figures, but joins no front.
struct SweepLimit {
  const Metric* metric = nullptr;
  double min = 0;
  double max = std::numeric_limits<double>::infinity();
};

struct Sweep {
  struct Search {
    Index budget = 0;
    std::uint64_t seed = 1;
  };

  std::string name;
  std::vector<SweepWorkload> workloads;
  std::string config;  // for `run`
  std::vector<SweepAxis> axes;
  std::vector<const Metric*> objectives;
  std::vector<SweepLimit> limits;
  std::optional<Search> search;
  bool exact = false;  // no point is timed from a sample
  // For the ONNX models among the workloads, as in a WorkloadRequest.
  bool skip_unsupported = false;
  std::vector<std::string> shapes;

  Shape grid() const;
  Index points() const { return element_count(grid()); }
  std::vector<std::string> values(Index point) const;
  // As KEY=VALUE. A workload gets only the parameters that it declares.
  std::vector<std::string> settings(Index point) const;
  std::vector<std::string> parameters(Index point, std::size_t workload) const;
  WorkloadRequest request(Index point, std::size_t workload) const;
  // That reruns it.
  std::string command(Index point, std::size_t workload) const;
  // The usual metrics, and any other that is an objective or has a limit.
  std::vector<const Metric*> columns() const;
};

// Refuses what no point could mend, such as an unknown key. A bad value only makes its points
// illegal.
Sweep read_sweep(ReadContext& context, const NameOrDocument& source);

}  // namespace packsim
