// Finds every value's shape, and folds what follows from constants and shapes alone.
#pragma once

#include "models/workload/operation.h"
#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Of the operator's outputs, given its inputs'; empty for an operator whose shapes are not known
// here. Throws Unsupported.
std::vector<Shape> infer_shapes(const Graph& graph, const Op& op);
// Gives the outputs their element type, and if the operator can be folded, their numbers.
void fold(Graph& graph, const Op& op);

// The first index and the step along each axis, of a Slice or one output of a Split.
struct Cut {
  Shape shape;
  Shape first;
  Shape step;
};
std::vector<Cut> cuts_of(const Graph& graph, const Op& op);
Shape permutation_of(const Op& op, std::size_t rank);
std::vector<bool> reduced_axes(const Graph& graph, const Op& op);
// Of a convolution or a pool, with explicit padding. One dimension becomes a map of one row.
Window window_of(const Graph& graph, const Op& op);
Shape as_maps(const Shape& shape);

}  // namespace packsim::onnx_import
