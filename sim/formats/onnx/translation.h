// Turns operators into layers, one at a time. Activations, biases, BatchNorm and quantisation join
// the layer before them where nothing else reads it.
#pragma once

#include "sim/formats/onnx/draft.h"

namespace packsim::onnx_import {

class Translation {
 public:
  // With `lengths`, the graph's sequences become that ragged batch.
  Translation(Graph& graph, Draft& draft, std::optional<Shape> lengths);

  // Throws Unsupported.
  void translate(const Op& op);
  // Gives an output of the graph its shape.
  void finish(const Op& op, const std::string& output);

  // The table in operators.cpp names one of these for each operator that can be run.

  // In products.cpp.
  void convolve(const Op& op);
  void pool(const Op& op);
  void multiply(const Op& op);
  void project(const Op& op);
  void attend(const Op& op);

  // In translation.cpp.
  void pass(const Op& op);
  void activate(const Op& op);
  void combine(const Op& op);
  void normalise_batch(const Op& op);
  void normalise_rows(const Op& op);
  void softmax(const Op& op);
  void concatenate(const Op& op);
  void transpose(const Op& op);
  void look_up(const Op& op) { draft_.stand_in(op.outputs[0]); }
  void quantise(const Op& op);

 private:
  // A model with attention stores [batch, length, width], in any order of the first two, as
  // [tokens, width].
  bool holds_tokens(const Shape& shape) const;
  Shape stored_shape(const Shape& shape) const;
  // The keys `op` and `input` of a layer that reads the operator's first input.
  Node begin(const Op& op, const char* kind, const Shape& input);
  Node begin(const Op& op, const char* kind) {
    return begin(op, kind, stored_shape(graph_.shape(op, 0)));
  }
  // Adds the layer, as the source of the operator's output.
  Source& end(const Op& op, const Node& keys) {
    return draft_.add(op, keys, stored_shape(graph_.output_shape(op)));
  }
  void set_parameters(const Op& op, Node& keys, const Shape& shape, bool transposed, bool bias);
  bool absorb(const Op& op, std::size_t variable);

  Graph& graph_;
  Draft& draft_;
  std::optional<Shape> lengths_;
  Index dense_tokens_ = 0;  // 0 without attention
  Index tokens_ = 0;
};

}  // namespace packsim::onnx_import
