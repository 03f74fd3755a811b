// Rewrites a graph into fewer kinds of operator.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Before shapes are known: each QLinear and integer operator becomes its QDQ form. Returns whether
// the model is quantised.
bool expand_quantised(Graph& graph);

// Once they are: the decomposed forms of LayerNorm and GELU become one operator each. In a float
// model so do attention (as Projection and SelfAttention) and embedding lookups (as Lookup), whose
// values are generated, so that only their sizes matter. Then all that no output needs is removed.
void recognise_patterns(Graph& graph, bool quantised);

}  // namespace packsim::onnx_import
