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

bool TransposeCancelling::operator()(const Op& op) {
  if (op.type != "Transpose") return false;
  const Shape order = permutation_of(op, r_.shape(op.inputs[0]).size());
  return is_free(op.inputs[0], order) && r_.define(op, in_order(op.inputs[0], order));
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
