// Turns operators into layers, one at a time.
#pragma once

#include "models/ops/common/window.h"
#include "sim/formats/onnx/draft.h"
#include "sim/formats/onnx/leaves.h"

namespace packsim::onnx_import {

class Translation {
 public:
  // With `lengths`, the graph's sequences become that ragged batch.
  Translation(Graph& graph, Draft& draft, std::optional<Shape> lengths);

  bool has_self_attention() const { return dense_tokens_ > 0; }

  // Both throw Unsupported.
  void translate(const Op& op);
  // Gives an output of the graph its shape, and returns its layer; none if only the host has it.
  std::optional<std::size_t> finish(const GraphOutput& output);

  // By type, the nodes that are left to the host.
  const std::map<std::string, int>& host_nodes() const { return host_nodes_; }

  // The table in operators.cpp names one of these for each operator that can be run.

  // products.cpp
  void convolve(const Op& op);
  void convolve_transposed(const Op& op);
  void multiply(const Op& op);
  void multiply_by_weights(const Op& op);
  void project(const Op& op);
  void attend(const Op& op);
  void recur(const Op& op);

  // reductions.cpp
  void pool(const Op& op);
  void reduce(const Op& op);
  void find_extreme(const Op& op);
  void softmax(const Op& op);
  void normalise_rows(const Op& op);
  void normalise_groups(const Op& op);
  void normalise_locally(const Op& op);

  // moves.cpp
  void transpose(const Op& op);
  void concatenate(const Op& op);
  void slice(const Op& op);
  void gather(const Op& op);
  void pad(const Op& op);
  void repeat(const Op& op);
  void shuffle(const Op& op);
  void resize(const Op& op);

  // translation.cpp
  void combine(const Op& op);
  void rotate(const Op& op);

 private:
  // A model with self-attention stores [batch, length, width], in any order of the first two, as
  // [tokens, width].
  bool holds_tokens(const Shape& shape) const;
  Shape stored_shape(const Shape& shape) const;

  LayerInput operand(const Op& op, std::size_t i, const Shape& shape, Takes takes = Takes::bytes) {
    return draft_.operand(op, op.inputs.at(i), shape, takes);
  }
  // The layer gives the node's output, whose scale is that which its readers want, if any.
  void add_layer(const Op& op, std::string kind, std::vector<LayerInput> inputs, Node keys,
                 const Shape& shape);
  // The layer only moves the first input's elements, which it takes in this shape.
  void add_move(const Op& op, std::string kind, Node keys, const Shape& input, const Shape& output);
  // The same of a layer that can also round its results to another scale.
  void add_mean(const Op& op, std::string kind, Node keys, const Shape& input, const Shape& output);
  void leave_to_host(const Op& op);

  // Whether this input follows from a layer's output.
  bool is_computed(const Op& op, std::size_t input) {
    return draft_.source(draft_.anchor_of(op.inputs.at(input))).layer.has_value();
  }
  Node weights(const Op& op, std::size_t input, const WeightLayout& layout);
  void add_product(const Op& op, std::string kind, Node keys, const WeightLayout& layout,
                   const Shape& input, const Shape& output);
  void set_affine(const Op& op, Node& keys, Index count);

  Graph& graph_;
  Draft& draft_;
  std::optional<Shape> lengths_;
  Index dense_tokens_ = 0;  // 0 without self-attention
  Index tokens_ = 0;
  std::map<std::string, int> host_nodes_;
};

void set_window(Node& keys, const Window& window);

}  // namespace packsim::onnx_import
