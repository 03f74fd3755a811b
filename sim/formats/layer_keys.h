// The values that the keys of a layer take, each from its YAML.
#pragma once

#include "models/workload/spec.h"
#include "sim/formats/node.h"

namespace packsim {

TensorSpec read_tensor(const Node& node);
// The `output` key of a layer, if it has one.
OutputSpec read_output(const Node& layer);
// kernel, stride, dilation and padding; for a pool also `global` and ceil.
Window read_window(const Node& layer, bool pool);
// A pool's mapping has fewer keys than a product's.
Mapping read_mapping(const Node& node, bool pool);

}  // namespace packsim
