// An operator's attributes and settings, in packsim's terms. Shapes, folding and translation all
// read them here. What packsim does not have throws Unsupported.
#pragma once

#include "models/ops/conv_transpose.h"
#include "models/ops/pad.h"
#include "models/ops/resize.h"
#include "models/tensor/axes.h"
#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Throws if the operator has another attribute than these, which have spaces between them.
void check_attributes(const Op& op, std::string_view known);

// How many of its first inputs are operands. The others are settings.
std::size_t data_inputs(const Op& op);

// Of a QuantizeLinear or a DequantizeLinear of 8 bits with one scale; nothing for any other node.
std::optional<Quantization> quantization_of(const Graph& graph, const Op& op);

// Whether such a node has more than one scale, or more than one zero point.
bool has_several_scales(const Graph& graph, const Op& op);
// Of a Slice, for every axis.
std::vector<AxisCut> cuts_of(const Graph& graph, const Op& op);
Shape permutation_of(const Op& op, std::size_t rank);
Shape inverse_of(const Shape& permutation);
// From 0 on: the permutation that moves nothing.
Shape all_axes(std::size_t rank);
// The permutation that puts the chosen axes last, and otherwise keeps their order.
Shape with_last(const std::vector<bool>& chosen);
std::vector<bool> reduced_axes(const Graph& graph, const Op& op);
// With pads for every axis, which may be negative.
Pad pad_of(const Graph& graph, const Op& op);

struct Resizing {
  Resize op;  // without sizes or factors
  Shape sizes;
  Numbers factors;

  bool changes(std::size_t axis, const Shape& input) const {
    return sizes[axis] != input[axis] || factors[axis] != 1;
  }
};
bool resize_mode_is_unsupported(const Op& op);
// Only the sizes and factors, in any mode.
Resizing resized(const Graph& graph, const Op& op);
Resizing resizing_of(const Graph& graph, const Op& op);

std::string auto_pad_of(const Op& op);
// Of a convolution or a pool, with explicit padding. One dimension becomes a map of one row.
Window window_of(const Graph& graph, const Op& op);
// The same of a transposed convolution.
ConvTranspose conv_transpose_of(const Graph& graph, const Op& op);
// With a row for a tensor that has one dimension after its channels.
Shape as_maps(const Shape& shape);

}  // namespace packsim::onnx_import
