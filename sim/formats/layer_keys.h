// The values that the keys of a layer take, each from its YAML.
#pragma once

#include "models/workload/spec.h"
#include "sim/formats/node.h"

namespace packsim {

// Only weights may have a scale or a zero point for each filter.
TensorSpec read_tensor(const Node& node, bool weights = false);
// The `output` key of a layer, if it has one.
OutputSpec read_output(const Node& layer);
OutputSpec read_quantized(const Node& output);
// Absent or false is none, and true is a generated one.
std::optional<TensorSpec> read_bias(const Node* bias);
Activation read_activation(const Node& layer, Activation usual);
Index read_size(const Node& layer, std::string_view key, std::optional<Index> usual = {});
// kernel, stride, dilation and padding; for a pool also `global` and ceil.
Window read_window(const Node& layer, bool pool);
// A pool's mapping has fewer keys than a product's.
Mapping read_mapping(const Node& node, bool pool);

}  // namespace packsim
