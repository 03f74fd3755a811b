// Tells what kind of function some elementwise nodes make, from its values, and writes it as an
// activation.
#pragma once

#include "models/tensor/function_table.h"
#include "sim/document/node.h"
#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Gives the function's value at each of these points.
using VectorFunction = std::function<Numbers(const Numbers&)>;

// Nothing unless it is gain * x + offset at points all over the range of floats.
struct Affine {
  double gain = 1;
  double offset = 0;
};
std::optional<Affine> as_affine(const VectorFunction& function);

// The `activation` that it is, if that has a name. With `roughly`, it may be any positive multiple
// of it, or an approximation such as GELU's by tanh.
std::optional<Node> as_named(const VectorFunction& function, bool roughly);

// The same on the values of this input, and constant beyond them. A pole at 0 takes the value of
// the next step.
VectorFunction within(const Quantization& input, VectorFunction function);

Node table_activation(const SampledFunction& table);

SampledFunction sampled(const VectorFunction& function, const TableAxis& axis);

// The most that an interpolated table misses the function by, in steps of the output.
double largest_error(const SampledFunction& table, const VectorFunction& function,
                     const Quantization& output);

}  // namespace packsim::onnx_import
