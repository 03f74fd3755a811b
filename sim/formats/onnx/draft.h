// The layers that a graph is turning into, and where each of its values is among them.
//
// Elementwise nodes of one tensor, reshapes and quantisers among them, are not made into layers as
// they come. Their value is a function of that tensor, its anchor. When a layer needs the value,
// the whole function becomes one activation, or one table, or nothing at all.
#pragma once

#include "sim/formats/onnx/function_forms.h"
#include "sim/formats/onnx/graph.h"
#include "sim/formats/onnx/layer_list.h"
#include "sim/formats/onnx/rewriter.h"

namespace packsim::onnx_import {

// A layer's output, or else a leaf: an input, a constant or a result of the host's.
struct Source {
  std::optional<std::size_t> layer;
  std::string leaf;
  Shape stored;  // a reshape is written only when a layer needs another shape
  // The value is meaning.scale * (stored - meaning.zero_point). Nothing while no scale is stated.
  std::optional<Quantization> meaning;
  // What the layer takes its own output to mean. The integers of a quantised tensor, and the floats
  // that they stand for, are the same bytes with one label and two meanings.
  std::optional<Quantization> label;
  bool int32 = false;
  bool indices = false;

  std::optional<Quantization> label_or_meaning() const { return label ? label : meaning; }
  bool has_16_bits() const { return meaning && meaning->type == Type::int16; }
};

enum class Takes {
  bytes,
  up_to_16_bits,
  any_width,
  stored,  // as it is, under its own label: for a layer that only moves elements
};

// The 8 bits that span what these 16 do.
Quantization in_8_bits(const Quantization& wide);

class Draft {
 public:
  Draft(Graph& graph, const Rewriter& counted);

  LayerList& layers() { return layers_; }

  // Whether the node is a function of one tensor. It then needs nothing more.
  bool defer(const Op& op);
  // The same for a node that is left out, as if it changed nothing.
  void pass_over(const Op& op);

  // Makes whatever layer the value still needs.
  Source source(const std::string& value);
  void set_source(const std::string& value, Source source) { sources_[value] = std::move(source); }
  bool is_read(const std::string& value) const { return counted_.readers(value) > 0; }
  const std::string& anchor_of(const std::string& value) const;
  // What all the value's readers quantise it to, perhaps after moving it.
  std::optional<Quantization> wanted(const std::string& value) const;

  LayerInput operand(const Op& op, const std::string& value, const Shape& shape,
                     Takes takes = Takes::bytes) {
    return operand(op, source(value), value, shape, takes);
  }
  LayerInput operand(const Op& op, Source from, const std::string& value, const Shape& shape,
                     Takes takes);

  // Adds a layer for the node. Its output has `shape`, and is stated if `keys` has one.
  Source layer(const Op& op, std::string kind, std::vector<LayerInput> inputs, Node keys,
               const Shape& shape, const std::optional<Quantization>& output = {},
               Joins joins = Joins::never);
  Source rescaled(const Op& op, const std::string& value, const Quantization& output);

 private:
  // draft.cpp
  void find_wanted_scales();
  Source leaf_source(const std::string& value);
  Source narrowed(const Op& op, const Source& from, const std::string& value, const Shape& shape);
  Source shared_leaf(const Op& op, const Source& from, const Shape& shape);
  bool has_one_reader(std::string value, const std::string& leaf) const;

  // functions.cpp
  bool is_setting(const Op& op, std::size_t input) const;
  bool is_within_a_function(const Op& square) const;
  std::string nearest_base(const std::string& value) const;
  Numbers evaluate(const std::string& value, std::map<std::string, Numbers>& known) const;
  Source function_source(const std::string& value);
  Source of_quantised(const std::string& value, const std::string& base);
  Source of_line(const std::string& value, const std::string& base, const Affine& line);
  Source of_table(const std::string& value, const std::string& base, VectorFunction function,
                  const std::optional<Quantization>& output);
  Source of_unscaled(const std::string& value, const std::string& base);
  Source of_generated(const std::string& value, const std::string& base);
  Source function_layer(const std::string& value, const std::string& base, const Node& activation,
                        const std::optional<Quantization>& output, Joins joins);

  Graph& graph_;
  const Rewriter& counted_;  // has the readers of each value
  LayerList layers_;
  std::map<std::string, Source> sources_;
  struct Deferred {
    std::string anchor;
    int depth = 1;
  };
  std::map<std::string, Deferred> deferred_;
  std::set<std::string> passed_over_;
  std::map<std::string, std::optional<Quantization>> wanted_;
  std::map<std::string, Source> shared_;  // generated leaves with several readers
};

}  // namespace packsim::onnx_import
