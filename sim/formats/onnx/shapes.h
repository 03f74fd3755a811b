// The shapes of operators' outputs. Where a layer does the same as an operator, the rule is that
// layer's.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Gives one shape for each output, or none if they cannot be told. The inputs' shapes are known.
// Throws Unsupported.
using Shapes = std::vector<Shape>;
using ShapeRule = Shapes (*)(const Graph&, const Op&);

namespace shapes {

Shapes unknown(const Graph& g, const Op& op);
Shapes scalar(const Graph& g, const Op& op);
Shapes same(const Graph& g, const Op& op);    // as the first input
Shapes scaled(const Graph& g, const Op& op);  // the same, and a scale must fit it
Shapes broadcast(const Graph& g, const Op& op);
Shapes conv(const Graph& g, const Op& op);
Shapes conv_transpose(const Graph& g, const Op& op);
Shapes pool(const Graph& g, const Op& op);
Shapes matmul(const Graph& g, const Op& op);
Shapes gemm(const Graph& g, const Op& op);
Shapes recurrent(const Graph& g, const Op& op);
Shapes reduce(const Graph& g, const Op& op);
Shapes reshape(const Graph& g, const Op& op);
Shapes flatten(const Graph& g, const Op& op);
Shapes squeeze(const Graph& g, const Op& op);
Shapes unsqueeze(const Graph& g, const Op& op);
Shapes expand(const Graph& g, const Op& op);
Shapes tile(const Graph& g, const Op& op);
Shapes pad(const Graph& g, const Op& op);
Shapes resize(const Graph& g, const Op& op);
Shapes shuffle(const Graph& g, const Op& op);
Shapes concat(const Graph& g, const Op& op);
Shapes transpose(const Graph& g, const Op& op);
Shapes slice(const Graph& g, const Op& op);
Shapes gather(const Graph& g, const Op& op);
Shapes of_indices(const Graph& g, const Op& op);  // as the second
Shapes gather_nd(const Graph& g, const Op& op);
Shapes top_k(const Graph& g, const Op& op);
Shapes non_zero(const Graph& g, const Op& op);
Shapes one_hot(const Graph& g, const Op& op);
Shapes grid_sample(const Graph& g, const Op& op);
Shapes roi_align(const Graph& g, const Op& op);
Shapes constant(const Graph& g, const Op& op);
Shapes filled(const Graph& g, const Op& op);
Shapes range(const Graph& g, const Op& op);
Shapes shape(const Graph& g, const Op& op);
Shapes projection(const Graph& g, const Op& op);

}  // namespace shapes

}  // namespace packsim::onnx_import
