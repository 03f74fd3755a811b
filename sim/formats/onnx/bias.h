// A product's bias, as a tensor of a workload's document.
#pragma once

#include "sim/formats/onnx/leaves.h"

namespace packsim::onnx_import {

// In the LSBs of the product's sums, if the input's scale and the weights' are known. A filter
// whose sums could then pass int32 gets coarser `weights`.
Node bias_tensor(Graph& graph, const Op& product, std::optional<double> input_scale, Node& weights,
                 const WeightLayout& layout);

}  // namespace packsim::onnx_import
