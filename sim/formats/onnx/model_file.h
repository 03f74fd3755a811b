// Reads models, and the values of their inputs, from files.
#pragma once

#include "sim/formats/npy.h"
#include "sim/formats/onnx/graph.h"
#include "sim/formats/read_context.h"

namespace packsim::onnx_import {

// The values read their numbers through the context, which must outlive them.
// From `bytes` if there are any, and else from the file.
Graph read_model(ReadContext& context, const std::filesystem::path& path,
                 std::string_view bytes = {});
// From a .pb or a .npy file.
Value read_value(InputFiles& files, const std::filesystem::path& path);
Value value_of(NpyNumbers numbers);

}  // namespace packsim::onnx_import
