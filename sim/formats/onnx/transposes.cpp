// Exporters of channels-last models turn each map before a convolution and back after it, and
// attention turns its heads.
#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/operators.h"
#include "sim/formats/onnx/patterns.h"

namespace packsim::onnx_import {
namespace {

bool commutes_with(const Graph& graph, const Op& op, const Shape& order) {
  if (op.type == "packsim.Rotary") return order.back() + 1 == std::ssize(order);
  if (op.is({"QuantizeLinear", "DequantizeLinear"})) return quantization_of(graph, op).has_value();
  const OperatorRow* row = find_operator(op.type);
  return op.type == "Concat" || (row != nullptr && row->scalar != nullptr);
}

}  // namespace

TransposeCancelling::TransposeCancelling(Rewriter& r) : r_(r) {
  const Graph& graph = r.graph();
  for (const GraphOutput& output : graph.outputs) readers_[output.value].emplace_back();
  for (const Op& op : graph.ops) {
    for (const std::string& input : op.inputs) readers_[input].push_back(op.outputs.at(0));
  }
}

bool TransposeCancelling::operator()(const Op& op) {
  if (op.type != "Transpose") return false;
  const Shape order = permutation_of(op, r_.shape(op.inputs[0]).size());
  return is_free(op.inputs[0], order) && is_only_needed_in(order, op.inputs[0]) &&
         r_.define(op, in_order(op.inputs[0], order));
}

bool TransposeCancelling::is_free(const std::string& value, const Shape& order, int depth) {
  constexpr int kDeepest = 200;
  const Graph& graph = r_.graph();
  if (!is_data(r_.value(value))) return true;
  if (const auto known = free_.find({value, order}); known != free_.end()) return known->second;
  const Op& op = node_behind(graph, value);
  if (depth > kDeepest || !r_.value(value).shape || r_.shape(value).size() != order.size())
    return false;
  bool free = false;
  if (op.type == "Transpose") {
    free = permutation_of(op, order.size()) == inverse_of(order);
  } else if (commutes_with(graph, op, order)) {
    free = std::all_of(op.inputs.begin(), op.inputs.begin() + data_inputs(op),
                       [&](const std::string& input) { return is_free(input, order, depth + 1); });
  }
  return free_[{value, order}] = free;
}

// Otherwise the elementwise nodes around the value would run in both orders.
bool TransposeCancelling::is_only_needed_in(const Shape& order, const std::string& value) {
  constexpr std::size_t kMostValues = 2000;
  const Graph& graph = r_.graph();
  std::set<std::string> seen;
  for (std::vector<std::string> open{value}; !open.empty();) {
    const std::string next = open.back();
    open.pop_back();
    const Op& op = node_behind(graph, next);
    if (!is_data(r_.value(next)) || op.type == "Transpose" || made_.contains({next, order}) ||
        !seen.insert(next).second)
      continue;
    if (!is_free(next, order) || !readers_.contains(next) || seen.size() > kMostValues)
      return false;
    open.insert(open.end(), op.inputs.begin(), op.inputs.begin() + data_inputs(op));
    for (const std::string& result : readers_.at(next)) {
      const Op& reader = node_behind(graph, result);
      if (reader.type.empty()) return false;
      if (reader.type != "Transpose") {
        open.push_back(result);
      } else if (permutation_of(reader, order.size()) != order) {
        return false;
      }
    }
  }
  return true;
}

std::string TransposeCancelling::in_order(const std::string& value, const Shape& order) {
  if (const auto known = made_.find({value, order}); known != made_.end()) return known->second;
  const Op op = node_behind(r_.graph(), value);
  if (!is_data(r_.value(value)) || op.type == "Transpose")
    return made_[{value, order}] =
               r_.transpose(r_.reshape(value, with_rank(r_.shape(value), order.size())), order);
  Op moved = op;
  for (std::size_t i = 0; i < data_inputs(op); ++i) moved.inputs[i] = in_order(op.inputs[i], order);
  if (op.type == "Concat")
    moved.attributes["axis"] =
        Attribute::of(inverse_of(order)[resolve_axis(op.integer("axis", 1), order.size())]);
  return made_[{value, order}] = r_.like(moved, moved.inputs);
}

}  // namespace packsim::onnx_import
