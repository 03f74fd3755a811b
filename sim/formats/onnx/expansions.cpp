#include "sim/formats/onnx/expansions.h"

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {
namespace {

// A tensor that is dequantised and then moved, is moved and then dequantised. So weights keep their
// integers and scales, whatever the exporter has put between them and their product.
bool moves_quantised_weights(Rewriter& r, const Op& node, const OperatorRow* row) {
  if (row == nullptr || row->kind != Kind::move || node.is({"Concat", "Pad"})) return false;
  const Graph& graph = r.graph();
  const Op source = graph.maker(node.inputs.at(0));
  if (source.type != "DequantizeLinear" || source.refusal || !graph.input(node, 0).constant())
    return false;
  if (source.flag("block_size")) return false;
  Op moved = source;
  if (has_several_scales(graph, source)) {
    const Shape& before = graph.shape(source, 0);
    const std::size_t axis = resolve_axis(source.integer("axis", 1), before.size());
    std::optional<Index> after;
    if (node.type == "Transpose") {
      const Shape order = permutation_of(node, before.size());
      after = std::ranges::find(order, static_cast<Index>(axis)) - order.begin();
    } else if (node.type == "Reshape") {
      const Shape shape = row->shapes(graph, node)[0];
      for (Index a = 0; a < std::ssize(shape); ++a) {
        if (shape[a] == before[axis] &&
            count_between(shape, 0, a) == count_between(before, 0, axis))
          after = a;
      }
    }
    if (!after) return false;
    moved.attributes["axis"] = Attribute::of(*after);
  }
  std::vector<std::string> inputs = node.inputs;
  inputs[0] = source.inputs[0];
  moved.inputs[0] = r.like(node, inputs);
  return r.define(node, r.like(moved, moved.inputs));
}

}  // namespace

bool expand_node(Rewriter& r, const Op& node) {
  static const std::map<std::string_view, Expansion> kAll = [] {
    std::map<std::string_view, Expansion> all;
    for (const Expansions& some : {arranging_nodes(), arithmetic_nodes(), quantised_nodes(),
                                   fused_nodes(), attention_nodes()}) {
      for (const Expansion& expansion : some) all.emplace(expansion.type, expansion);
    }
    return all;
  }();
  const auto found = kAll.find(node.type);
  if (found == kAll.end()) return false;
  const Expansion& expansion = found->second;
  const OperatorRow* row = find_operator(node.type);
  check_attributes(node, expansion.attributes ? *expansion.attributes : row->attributes);
  return moves_quantised_weights(r, node, row) || expansion.expand(r, node);
}

}  // namespace packsim::onnx_import
