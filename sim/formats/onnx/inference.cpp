#include "sim/formats/onnx/inference.h"

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/inlining.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {
namespace {

constexpr int kDeepestFold = 500;
constexpr Index kLargestRemembered = Index{1} << 16;

// Charges the budget, and remembers what is small. Copies share it, so that copying a value does
// not copy all that it was folded from.
Maker budgeted(const Maker& maker, Index count, Index work, Index largest,
               const std::shared_ptr<Index>& budget) {
  struct State {
    Maker maker;
    std::optional<Numbers> numbers;
  };
  return [=, state = std::make_shared<State>(State{maker})] {
    if (state->numbers) return *state->numbers;
    if (count > largest || work > *budget) throw Unsupported(kTooLargeToFold);
    *budget -= work;
    Numbers numbers = state->maker();
    require(std::ssize(numbers) == count);
    if (count <= kLargestRemembered) state->numbers = numbers;
    return numbers;
  };
}

void fold_output(Graph& graph, const Op& op, const OperatorRow& row,
                 const std::vector<Value>& inputs, const std::shared_ptr<Index>& budget) {
  constexpr Index kWorkOfACall = 64;
  Value& output = graph.values.at(op.outputs[0]);
  Known known = Known::constant;
  int depth = 1;
  Index work = kWorkOfACall + output.count();
  for (const Value& input : row.fold.needs == Needs::shapes ? std::vector<Value>() : inputs) {
    known = std::min(known, input.known);
    depth = std::max(depth, input.depth + 1);
    if (input.shape) work = std::max(work, input.count());
  }
  if (known == Known::no || depth >= kDeepestFold ||
      (row.fold.make == nullptr && row.scalar == nullptr))
    return;
  const Folding folding{graph, op, inputs};
  try {
    const Maker maker =
        row.scalar != nullptr ? fold::elements(folding, row.scalar) : row.fold.make(folding);
    if (!maker) return;
    output.numbers =
        budgeted(maker, output.count(), work, (Index{1} << 24) + graph.stored_elements, budget);
    output.known = known;
    output.depth = depth;
  } catch (const Unsupported&) {
    // It then runs, or is refused, as if its inputs were not known.
  }
}

bool is_product(const Op& op) {
  const OperatorRow* row = find_operator(op.type);
  return op.is({"Gemm", "Einsum"}) || (row != nullptr && row->kind == Kind::product);
}

bool is_the_hosts(const Op& op, const OperatorRow* row, const std::vector<Value>& inputs,
                  bool has_shapes) {
  if (is_product(op) || holds(op, is_product)) return false;
  const auto any = [&](auto wanted) { return std::ranges::any_of(inputs, wanted); };
  // What follows a refused node is nobody's.
  if (any([](const Value& v) { return is_data(v) && !v.shape; })) return false;
  // Its size follows from the host's results.
  if (any([](const Value& v) { return v.on_host && !v.shape; })) return true;
  if (op.is({"If", "Loop"})) return inputs.at(0).on_host;
  if (row == nullptr) return false;
  if (row->kind == Kind::host) return true;
  if (!has_shapes)
    return inputs.size() > 1 && std::any_of(inputs.begin() + 1, inputs.end(), [](const Value& v) {
             return v.on_host && !v.has_numbers() && !is_real(v.element);
           });
  if (op.type == "Gather")
    return inputs[0].on_host ||
           (!inputs[1].constant() && (inputs[0].constant() || !inputs[1].has_numbers()));
  if (row->kind == Kind::window || op.refusal) return false;
  const std::size_t operands = data_inputs(op);
  return std::none_of(inputs.begin(), inputs.begin() + operands, is_data) &&
         any([](const Value& v) { return v.on_host; });
}

}  // namespace

Index folding_budget(const Graph& graph) { return (Index{1} << 27) + 32 * graph.stored_elements; }

bool shapes_are_known(const Graph& graph, const Op& op) {
  return std::ranges::all_of(op.inputs, [&](const std::string& name) {
    return name.empty() || graph.values.at(name).shape;
  });
}

void infer(Graph& graph, Op& op, const std::vector<std::optional<Shape>>& hinted,
           const std::shared_ptr<Index>& budget) {
  const OperatorRow* row = find_operator(op.type);
  std::vector<Value> inputs;
  for (const std::string& name : op.inputs)
    inputs.push_back(name.empty() ? Value{.known = Known::constant} : graph.values.at(name));
  Shapes shapes;
  try {
    if (row != nullptr && !op.refusal && shapes_are_known(graph, op)) {
      shapes = row->shapes(graph, op);
      check_attributes(op, row->attributes);
    }
  } catch (const Unsupported& problem) {
    op.refusal = problem.what();
  }
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    if (!op.has_output(i)) continue;
    Value output{i < shapes.size() ? shapes[i] : hinted[i],
                 inputs.empty() ? Element::float32 : inputs[0].element};
    if (output.shape) checked_count(*output.shape);
    if (row != nullptr) output.element = row->element(op, inputs, i);
    require(graph.values.try_emplace(op.outputs[i], output).second);
  }
  if (!op.has_output(0) && op.outputs.size() == 1) return;
  if (row != nullptr && !op.refusal && shapes.size() == 1 && op.has_output(0))
    fold_output(graph, op, *row, inputs, budget);
  if (op.has_output(0) && graph.output(op).constant()) return;

  op.on_host = is_the_hosts(op, row, inputs, !shapes.empty());
  if (op.on_host) op.refusal.reset();
  if (row == nullptr && !op.on_host && !op.refusal && shapes_are_known(graph, op)) op.refusal = "";
  // What the host looks up in a table, or quantises, is data for the accelerator.
  const bool looks_up =
      op.type == "Gather" && inputs.at(0).constant() && is_real(inputs[0].element);
  for (const std::string& name : op.outputs) {
    if (name.empty()) continue;
    Value& output = graph.values.at(name);
    const bool data =
        output.shape && (looks_up || is_byte(output.element) ||
                         (op.type == "QuantizeLinear" && has_16_bits(output.element)));
    output.on_host = (op.on_host && !data) || (op.is({"ArgMax", "ArgMin"}));
  }
}

}  // namespace packsim::onnx_import
