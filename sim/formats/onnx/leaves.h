// The graph's inputs and constants, as the tensors of a workload's document.
#pragma once

#include "models/tensor/tensor.h"
#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// What the QuantizeLinear and DequantizeLinear operators on a value's way have said of it.
struct StatedScales {
  std::optional<Quantization> quantization;  // with the first scale and zero point
  Numbers scales;                            // if there are several, along `axis`
  Numbers zero_points;
  std::size_t axis = 0;
};

enum class Use {
  input,
  weights,            // [filters, ...]
  weights_by_column,  // a matrix whose columns are the filters; it is stored transposed
};

// A tensor of `shape`. It has the leaf's own values in a quantised model, or if the user gave them.
// Otherwise they are generated.
Node leaf_tensor(const Value& leaf, const StatedScales& stated, const Shape& shape, Use use,
                 bool quantised_model);
// A bias in LSBs of `unit`, which has one number or one for each filter.
Node leaf_bias(const Value& leaf, const StatedScales& stated, Index filters, const Numbers& unit);

// Throws Unsupported for any but int8 and uint8.
Type type_of(Element element);

}  // namespace packsim::onnx_import
