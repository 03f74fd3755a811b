// The .npy files of --save-tensors and of `import`.
#pragma once

#include "sim/cli/outputs.h"
#include "sim/document/compose.h"

namespace packsim {

// The path must have been claimed.
void write_tensor(Outputs& outputs, const std::string& path, const Tensor& tensor);
// Writes into `base / folder`, and gives names relative to `base`.
TensorSink tensor_sink(Outputs& outputs, const std::filesystem::path& base,
                       const std::string& folder);

}  // namespace packsim
