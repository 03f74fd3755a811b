// A matrix of ONNX's 4-bit weights as packsim's, whose groups have whole multipliers.
#pragma once

#include "sim/formats/onnx/leaves.h"

namespace packsim::onnx_import {

// Nothing unless the value is such a matrix, dequantised by tensor, by filter, or in blocks that
// could be groups. Where the blocks' scales have to be rounded, the graph notes that.
std::optional<Node> int4_tensor(Graph& graph, const std::string& value, const WeightLayout& layout);

}  // namespace packsim::onnx_import
