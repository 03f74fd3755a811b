// Workloads from YAML, ONNX and SCALE-Sim's topologies. The last two become a document like the
// first.
#pragma once

#include "models/workload/workload.h"
#include "sim/formats/node.h"

namespace packsim {

struct WorkloadRequest {
  std::string name;                     // a path or a shipped name
  std::vector<std::string> parameters;  // each NAME=VALUE
  std::vector<std::string> inputs;      // of an ONNX model, each NAME=FILE
  bool skip_unsupported = false;
};

// With its parameters resolved.
Node read_workload(const WorkloadRequest& request);
std::vector<std::string> parameter_names(const std::filesystem::path& path);

// Puts the parameters' values in the place of each $name. Each assignment is NAME=VALUE.
Node resolve_parameters(Node document, const std::vector<std::string>& assignments);
// From a document whose parameters are resolved.
Workload build_workload(const Node& document);
// `name` is a path or a shipped name.
Workload load_workload(const std::string& name, const std::vector<std::string>& assignments = {});

}  // namespace packsim
