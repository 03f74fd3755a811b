// Finds the shapes and types of one operator's outputs, folds what follows from constants and
// shapes alone, and tells the host's work from the accelerator's.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// The elements that all folding together may work out. It grows with the tensors in the file.
Index folding_budget(const Graph& graph);

bool shapes_are_known(const Graph& graph, const Op& op);

// Adds the outputs to the graph's `values`, and sets the operator's `on_host` and any `refusal`.
// Where its shapes cannot be told, they are the model's own hints, or stay unknown. Asking for more
// numbers than `budget` has left throws Unsupported.
void infer(Graph& graph, Op& op, const std::vector<std::optional<Shape>>& hinted,
           const std::shared_ptr<Index>& budget);

}  // namespace packsim::onnx_import
