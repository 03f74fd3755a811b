// The layers that a graph is turning into, and where each of its values is among them.
#pragma once

#include <set>

#include "sim/document/compose.h"
#include "sim/formats/onnx/leaves.h"

namespace packsim::onnx_import {

// A value is a layer's output, or else a leaf: an input or a constant of the graph. A reshape costs
// nothing, so it is written only when a layer needs another shape than the one that is stored.
struct Source {
  std::optional<std::size_t> layer;
  std::string leaf;
  Shape stored;
  bool sole = true;  // on the way here, nothing else has read it
  StatedScales stated;
};

class Draft {
 public:
  Draft(const Graph& graph, bool quantised);

  bool quantised() const { return quantised_; }
  std::vector<Node> finish() &&;
  Source source(const std::string& value) const;
  bool is_constant(const std::string& value) const;
  // The output is the input, or `source`, in another shape or under another name.
  void alias(const Op& op, std::size_t input = 0) { alias(op, source(op.inputs.at(input))); }
  void alias(const Op& op, Source source);
  // The output is generated.
  void stand_in(const std::string& value);

  // A layer's `input`: a name, or a tensor.
  Node operand(const Op& op, const std::string& value, const Shape& wanted);
  // Of a leaf, as [filters, ...]. With `transposed` it is a matrix, whose columns are the filters.
  Node weights(const std::string& value, const Shape& shape, bool transposed) const;
  // In LSBs of `unit`, which has one number or one for each filter.
  Node bias(const std::string& name, Index filters, const Numbers& unit) const;
  // Gives the operator's output. `keys` has all but the name.
  Source& add(const Op& op, const Node& keys, const Shape& shape);
  // The layer that gave the value, if its operator has this key and it can still be changed.
  // Otherwise null.
  Node* open_layer(const std::string& value, std::string_view key);

 private:
  std::size_t append(const Op& op, const std::string& name, const Node& keys);
  Node tensor(const Source& from, const Shape& shape, Use use) const;

  const Graph& graph_;
  bool quantised_;
  std::vector<Node> layers_;
  std::vector<Where> places_;
  std::map<std::string, Source> sources_;
  std::map<std::string, int> readers_;
  std::map<std::string, Source> shared_;  // inputs of the graph with several readers
  std::map<std::string, int> copies_;
  std::set<std::string> names_;
};

}  // namespace packsim::onnx_import
