// The layers of a workload's document, as they are made from a graph.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "sim/document/compose.h"

namespace packsim::onnx_import {

// An earlier layer, or else a tensor.
struct LayerInput {
  std::optional<std::size_t> layer;
  Node tensor;
  std::string side_output;    // such as "/cell"
  Type widest = Type::int32;  // that its reader takes
};

// What a layer that only changes each element may become in the layer before it, if nothing else
// reads that.
enum class Joins {
  never,
  output_stage,  // its activation and output, where it has no output yet
  as_table,      // a table of its 8-bit results, where it has no activation yet
};

struct DraftLayer {
  std::string name;
  Where where;
  std::string op;
  std::vector<LayerInput> inputs;
  Node keys;  // all others
  Joins joins = Joins::never;
};

inline bool gives_only_bytes(std::string_view op) { return op == "lrn" || op == "resize"; }

class LayerList {
 public:
  std::size_t append(DraftLayer layer);
  // As one that something outside the list reads.
  void keep(std::size_t layer) { kept_.insert(layer); }

  void join_layers();
  // A result that no scale is stated for becomes int32, where its layer can give that and all its
  // readers take it. In a quantised model so do the outputs, and others become int16 where they
  // can.
  void widen_results(bool quantised);
  // A name that is taken gets a number, and a layer without one is named after its input.
  void settle_names();

  // Of the layer that gives this one's result now.
  const std::string& name_of(std::size_t layer) const { return layers_[survivor(layer)].name; }
  std::vector<Node> nodes() const;

 private:
  std::size_t survivor(std::size_t layer) const;

  std::vector<DraftLayer> layers_;
  std::map<std::size_t, std::size_t> joined_;  // to the layer that each has joined
  std::set<std::size_t> kept_;
};

}  // namespace packsim::onnx_import
