// Finds every value's shape, and folds what follows from constants and shapes alone.
#pragma once

#include "sim/formats/onnx/binding.h"

namespace packsim::onnx_import {

// Adds every operator's outputs to the graph's `values`. Where an operator's shapes cannot be told,
// they are the model's own hints, or stay unknown.
void infer(Graph& graph, const Binding& binding);

}  // namespace packsim::onnx_import
