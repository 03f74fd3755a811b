#include "sim/formats/onnx/inference.h"

#include <fmt/format.h>

#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {
namespace {

constexpr Index kMostFoldedElements = Index{1} << 27;
constexpr int kDeepestFold = 500;

// Computes the numbers once. Copies share them, so that copying a value does not copy all that it
// was folded from.
Maker memoised(const Maker& maker, Index count) {
  struct State {
    Maker maker;
    std::optional<Numbers> numbers;
  };
  return [state = std::make_shared<State>(State{maker}), count] {
    if (count > kMostFoldedElements) throw Unsupported("it needs a constant of over 2^27 elements");
    if (!state->numbers) state->numbers = state->maker();
    if (std::ssize(*state->numbers) != count) throw std::out_of_range("count");
    return *state->numbers;
  };
}

// Gives the outputs their element type, and if the operator can be folded, their numbers.
void fold_outputs(Graph& graph, const Op& op, const OperatorRow& row) {
  std::vector<Value> inputs;
  int depth = 1;
  for (const std::string& name : op.inputs) {
    if (name.empty()) continue;
    inputs.push_back(graph.values.at(name));
    depth = std::max(depth, inputs.back().depth + 1);
  }
  const bool known =
      row.fold.needs == Needs::shapes || std::ranges::all_of(inputs, &Value::constant);
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    Value& output = graph.values.at(op.outputs[i]);
    output.element = row.element(op, inputs);
    if (!row.fold.make || !known || depth >= kDeepestFold || !output.shape) continue;
    const Maker maker = row.fold.make({graph, op, inputs, i});
    if (!maker) continue;
    output.constant = true;
    output.depth = depth;
    output.numbers = memoised(maker, element_count(*output.shape));
  }
}

bool input_shapes_are_known(const Graph& graph, const Op& op) {
  bool known = true;
  for (const std::string& input : op.inputs) {
    if (input.empty()) continue;
    if (!graph.values.contains(input)) {
      graph.where(op).fail(
          fmt::format("nothing before it gives '{}'; check the model with onnx.checker", input));
    }
    known = known && graph.values.at(input).shape;
  }
  return known;
}

}  // namespace

void infer(Graph& graph, const Binding& binding) {
  std::map<std::string, const Declared*> hints;
  for (const Declared& hint : graph.hints) hints[hint.name] = &hint;
  for (const Op& op : graph.ops) {
    const OperatorRow* row = find_operator(op.type);
    const bool known = input_shapes_are_known(graph, op);
    graph.guard(op, [&] {
      Shapes inferred;
      try {
        if (known && row != nullptr) inferred = row->shapes(graph, op);
      } catch (const Unsupported&) {
        // It is reported if an output turns out to need the operator.
      }
      for (std::size_t i = 0; i < op.outputs.size(); ++i) {
        const std::string& name = op.outputs[i];
        std::optional<Shape> shape =
            hints.contains(name) ? binding.hinted(*hints.at(name)) : std::nullopt;
        if (i < inferred.size()) shape = inferred[i];
        if (shape) checked_count(*shape);
        if (!graph.values.try_emplace(name, Value{shape}).second && !name.empty())
          throw std::out_of_range("a value is made twice");
      }
      try {
        if (inferred.size() == op.outputs.size()) fold_outputs(graph, op, *row);
      } catch (const Unsupported&) {
        // As above.
      }
    });
  }
}

}  // namespace packsim::onnx_import
