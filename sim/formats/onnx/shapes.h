// The shapes of operators' outputs. Where a layer does the same as an operator, the rule is that
// layer's.
#pragma once

#include "models/ops/common/window.h"
#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Gives one shape for each output, or none if they cannot be told. The inputs' shapes are known.
// Throws Unsupported.
using Shapes = std::vector<Shape>;
using ShapeRule = Shapes (*)(const Graph&, const Op&);

namespace shapes {

Shapes unknown(const Graph& g, const Op& op);
Shapes scalar(const Graph& g, const Op& op);
Shapes same(const Graph& g, const Op& op);  // as the first input
Shapes broadcast(const Graph& g, const Op& op);

Shapes conv(const Graph& g, const Op& op);
Shapes pool(const Graph& g, const Op& op);
Shapes gemm(const Graph& g, const Op& op);
Shapes matmul(const Graph& g, const Op& op);
Shapes reduce(const Graph& g, const Op& op);

Shapes reshape(const Graph& g, const Op& op);
Shapes flatten(const Graph& g, const Op& op);
Shapes squeeze(const Graph& g, const Op& op);
Shapes unsqueeze(const Graph& g, const Op& op);
Shapes expand(const Graph& g, const Op& op);
Shapes pad(const Graph& g, const Op& op);
Shapes concat(const Graph& g, const Op& op);
Shapes transpose(const Graph& g, const Op& op);
Shapes gather(const Graph& g, const Op& op);
Shapes cut(const Graph& g, const Op& op);

Shapes constant(const Graph& g, const Op& op);
Shapes filled(const Graph& g, const Op& op);
Shapes range(const Graph& g, const Op& op);

}  // namespace shapes

// What the rules read from an operator's attributes, and folding and translation need too.

// One output of a Slice or a Split, or the part of a shape that a Shape gives.
struct Cut {
  Shape shape;
  Shape first;  // index along each axis
  Shape step;
};
std::vector<Cut> cuts_of(const Graph& graph, const Op& op);
Shape permutation_of(const Op& op, std::size_t rank);
std::vector<bool> reduced_axes(const Graph& graph, const Op& op);
// Of a convolution or a pool, with explicit padding. One dimension becomes a map of one row.
Window window_of(const Graph& graph, const Op& op);
Shape as_maps(const Shape& shape);

}  // namespace packsim::onnx_import
