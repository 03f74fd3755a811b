// An ONNX model as a workload document. docs/import.md says what is read, and how.
#pragma once

#include "sim/formats/read_context.h"
#include "sim/formats/requests.h"

namespace packsim::onnx_import {

Node import_model(ReadContext& context, const std::filesystem::path& path,
                  const WorkloadRequest& request);
// Its symbolic dimensions in lower case, and the parameters of a ragged batch.
std::vector<std::string> parameters_of(ReadContext& context, const std::filesystem::path& path);

}  // namespace packsim::onnx_import
