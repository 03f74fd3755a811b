// Writes a node in terms of fewer and plainer operators, as the model is read.
#pragma once

#include "sim/formats/onnx/rewriter.h"

namespace packsim::onnx_import {

// Returns false if the node stays as it is. Throws Unsupported.
bool expand_node(Rewriter& r, const Op& node);

struct Expansion {
  std::string_view type;
  bool (*expand)(Rewriter&, const Op&);  // as `expand_node`
  // That are read. None if the node also has a row among the operators, which says so.
  std::optional<std::string_view> attributes;
};
using Expansions = std::vector<Expansion>;

// Each of these has a file of its name.
Expansions arranging_nodes();
Expansions arithmetic_nodes();
Expansions quantised_nodes();
Expansions fused_nodes();
Expansions attention_nodes();

}  // namespace packsim::onnx_import
