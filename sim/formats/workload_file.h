// Workloads from YAML.
#pragma once

#include "models/workload/workload.h"
#include "sim/formats/node.h"

namespace packsim {

// Puts the parameters' values in the place of each $name. Each assignment is NAME=VALUE.
Node resolve_parameters(Node document, const std::vector<std::string>& assignments);
// From a document whose parameters are resolved.
Workload build_workload(const Node& document);
// `name` is a path or a shipped name.
Workload load_workload(const std::string& name, const std::vector<std::string>& assignments = {});

}  // namespace packsim
