// Gives the inputs of a graph their shapes, and the values that the user has for them.
#pragma once

#include <set>

#include "sim/formats/onnx/graph.h"
#include "sim/formats/read_context.h"
#include "sim/formats/requests.h"

namespace packsim::onnx_import {

// The graph's symbolic dimensions in lower case, and the parameters of a ragged batch.
std::vector<std::string> parameters_of(const Graph& graph);

class Binding {
 public:
  // Afterwards every input is among the graph's `values`.
  Binding(ReadContext& context, Graph& graph, const WorkloadRequest& request);

  // Nothing if it has a symbol that no input has.
  std::optional<Shape> hinted(const Declared& hint) const;
  // Of the ragged batch, if the user has asked for one.
  const std::optional<Shape>& lengths() const { return lengths_; }

 private:
  struct Assignment {
    const Declared& input;
    std::string text;
    Where where;
  };

  void read_parameters(const std::vector<std::string>& assignments);
  void read_batch();
  Assignment assigned(const std::string& option, const std::string& assignment) const;
  void bind_file(const std::string& assignment);
  void bind_shape(const std::string& assignment);
  void settle(const Declared& input, const Shape& shape, const Where& where,
              const std::string& kind);
  const Declared& input_named(const std::string& name, const Where& where) const;
  // `kind` is what a message calls the value.
  void bind(const Declared& input, Value value, const Where& where, const std::string& kind);
  Shape shape_of(const Declared& input);

  ReadContext& context_;
  Graph& graph_;
  Node parameters_{.kind = Node::Kind::map};
  std::map<std::string, Index> symbols_;  // in lower case
  std::set<std::string> missing_;         // symbols that have no size
  std::map<std::string, Shape> shaped_;   // inputs whose whole shape is given
  bool overridden_ = false;               // a fixed size, which voids the model's hints
  std::optional<Shape> lengths_;
};

}  // namespace packsim::onnx_import
