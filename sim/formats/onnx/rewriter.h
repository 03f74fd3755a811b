// Builds a graph's list of operators anew. Each operator that is added is first expanded into
// plainer ones if it can be, and gets its outputs' shapes, types and any constant numbers at once.
#pragma once

#include "models/tensor/range.h"
#include "sim/formats/onnx/binding.h"
#include "sim/formats/onnx/sequences.h"

namespace packsim::onnx_import {

class Rewriter {
 public:
  Rewriter(Graph& graph, const Binding& binding);

  Graph& graph() { return graph_; }
  const Shape& shape(const std::string& value) const { return graph_.shape(value); }
  const Value& value(const std::string& name) const { return graph_.values.at(name); }

  // Adds the operators of the model's file. All else follows this.
  void read();
  // Shows the rule each operator that the accelerator can run. If it returns true, it has defined
  // that operator's outputs anew. Then all that no output of the graph needs is removed.
  void rewrite(const std::function<bool(const Op&)>& rule);
  // Of operators and outputs of the graph, when the rewriting began.
  int readers(const std::string& value) const;

  // ---- For rules and expansions. Each gives the name of a new value. ----

  // It has the name of the node that is being rewritten, unless `name` is given.
  std::string op(std::string type, std::vector<std::string> inputs, Attributes attributes = {},
                 const std::string& name = "");
  // Another operator like `model`, and of its name, on other inputs.
  std::string like(const Op& model, std::vector<std::string> inputs) {
    return op(model.type, std::move(inputs), model.attributes, model.name);
  }
  // For an operator with several outputs, which this adds as it is.
  void add(Op op);
  std::string fresh_name();

  std::string constant(Shape shape, Numbers numbers, Element element = Element::float32);
  std::string scalar(double number, Element element = Element::float32) {
    return constant({}, {number}, element);
  }
  std::string filled(const Shape& shape, double number);
  // As weights of 127 steps, so that 8 bits hold the number exactly.
  std::string filled_in_8_bits(Index count, double number);
  std::string cast(const std::string& value, Element to);
  std::string reshape(const std::string& value, const Shape& shape);
  std::string transpose(const std::string& value, const Shape& order);
  std::string slice(const std::string& value, Index axis, Range part);
  std::string concat(std::vector<std::string> values, Index axis);
  std::string times(const std::string& value, double factor);
  // The value itself if `other` is empty.
  std::string plus(const std::string& value, const std::string& other);

  // From now on this output of the node is that value. Returns true, for a rule to return.
  bool define(const Op& node, const std::string& value, std::size_t output = 0);

 private:
  // The value that the name now stands for.
  std::string resolved(std::string name) const;
  void resolve(Op& op) const;
  bool expand(Op& op);
  bool inline_body(const Op& op);
  void keep(Op op);
  void remove_unneeded();

  Graph& graph_;
  const Binding& binding_;
  std::map<std::string, const Declared*> hints_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, int> readers_;
  Sequences sequences_;
  std::shared_ptr<Index> folding_budget_;
  std::string node_name_;
  int nesting_ = 0;
  Index made_ = 0;  // operators and values
};

}  // namespace packsim::onnx_import
