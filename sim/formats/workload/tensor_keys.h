// Tensors and outputs, as a layer's keys describe them.
#pragma once

#include "models/operand/spec.h"
#include "sim/document/node.h"
#include "sim/system/files.h"

namespace packsim {

TensorSpec read_tensor(InputFiles& files, const Node& node);
// Only weights may have a scale or a zero point for each filter.
TensorSpec read_weights(InputFiles& files, const Node& node);
// False is none, and true is a generated one.
std::optional<TensorSpec> read_bias(InputFiles& files, const Node& node);
OutputSpec read_output(InputFiles& files, const Node& node);

}  // namespace packsim
