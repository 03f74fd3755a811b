// The graph's inputs and constants, and the host's results, as the tensors of a workload's
// document.
#pragma once

#include "models/tensor/tensor.h"
#include "sim/document/node.h"
#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Each has the value's own numbers where the graph keeps them, or if the user gave them. Otherwise
// they are generated. Where packsim must choose a scale for them, the graph notes that.

// With `meaning`, floats are quantised so, and integers mean that. Without it, floats take the
// `widest` type.
Node input_tensor(Graph& graph, const std::string& value, const Shape& shape,
                  const std::optional<Quantization>& meaning, Type widest);

struct WeightLayout {
  Shape shape;  // as the layer has it
  // Of the value, if each filter may have a scale of its own.
  std::optional<std::size_t> filter_axis;
  bool transposed = false;  // the value is a matrix whose columns are the layer's rows
  Index groups = 1;         // of a transposed convolution, each of which has that axis's scales

  // As only a transposed convolution's do.
  bool filters_come_second() const { return filter_axis == 1 && !transposed; }
};

// It has only a shape if the weights are generated, and no scale is stated for them.
Node weight_tensor(Graph& graph, const std::string& value, const WeightLayout& layout);

// A norm's weights, which are int16 where 8 bits would not hold them.
Node gain_tensor(Graph& graph, const std::string& value, Index count);

// A bias with a scale of its own.
Node shift_tensor(Graph& graph, const std::string& value, const Shape& shape);

// int32, at the finest scale that holds them.
Node wide_tensor(const Numbers& numbers, const Shape& shape);

// Rounds and saturates.
std::shared_ptr<const Tensor> rounded_tensor(const Numbers& numbers, const Shape& shape, Type type);

// The one number that serves all filters, or else this filter's.
inline double for_filter(const Numbers& all, Index filter) {
  return all.at(all.size() == 1 ? 0 : filter);
}

}  // namespace packsim::onnx_import
