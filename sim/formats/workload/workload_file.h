// Workloads from YAML, ONNX and SCALE-Sim's topologies. The last two become a document like the
// first, so there is one way from a document to a Workload.
#pragma once

#include "models/workload/workload.h"
#include "sim/formats/read_context.h"
#include "sim/formats/requests.h"

namespace packsim {

// With its parameters resolved. The request's `layers` play no part, and its `tensors` only in an
// ONNX model.
Node read_workload_document(ReadContext& context, const WorkloadRequest& request);
// From such a document.
Workload build_workload(ReadContext& context, const Node& document);

// Those that the workload in this file declares.
std::vector<std::string> parameter_names(ReadContext& context, const std::filesystem::path& path);

}  // namespace packsim
