// The .npy files of --save-tensors, of --save-outputs and of `import`.
#pragma once

#include "sim/cli/outputs.h"
#include "sim/document/compose.h"
#include "sim/run/options.h"

namespace packsim {

// The path must have been claimed.
void write_tensor(Outputs& outputs, const std::string& path, const Tensor& tensor);
// Writes into `base / folder`, and gives names relative to `base`.
TensorSink tensor_sink(Outputs& outputs, const std::filesystem::path& base,
                       const std::string& folder);

// Each claims its files in the folder, and gives what writes them as the layers end: each layer's
// result, and each output of the workload that a layer gives.
OutputSink layer_saver(const std::filesystem::path& folder, const Workload& workload,
                       Outputs& outputs);
OutputSink output_saver(const std::filesystem::path& folder, const Workload& workload,
                        Outputs& outputs);

}  // namespace packsim
