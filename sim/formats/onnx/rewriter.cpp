#include "sim/formats/onnx/rewriter.h"

#include <fmt/format.h>

#include <utility>

#include "models/tensor/errors.h"
#include "sim/formats/onnx/expansions.h"
#include "sim/formats/onnx/inference.h"
#include "sim/formats/onnx/inlining.h"

namespace packsim::onnx_import {
namespace {

constexpr Index kMostNodes = 1'000'000;
constexpr int kDeepestNesting = 64;

}  // namespace

Rewriter::Rewriter(Graph& graph, const Binding& binding)
    : graph_(graph),
      binding_(binding),
      folding_budget_(std::make_shared<Index>(folding_budget(graph))) {
  for (const Declared& hint : graph.hints) hints_[hint.name] = &hint;
}

void Rewriter::read() {
  for (Op& op : sorted(graph_, std::exchange(graph_.ops, {}))) add(std::move(op));
  remove_unneeded();
}

void Rewriter::rewrite(const std::function<bool(const Op&)>& rule) {
  for (Op& op : std::exchange(graph_.ops, {})) {
    resolve(op);
    node_name_ = op.name;
    bool replaced = false;
    graph_.guard(op, [&] {
      try {
        replaced = !op.refusal && !op.on_host && op.has_output(0) && graph_.output(op).shape &&
                   shapes_are_known(graph_, op) && rule(op);
      } catch (const Unsupported&) {
        // The nodes then run one by one, and one that cannot is refused in its own turn.
      }
    });
    if (!replaced) keep(std::move(op));
  }
  remove_unneeded();
}

int Rewriter::readers(const std::string& value) const {
  const auto found = readers_.find(value);
  return found != readers_.end() ? found->second : 0;
}

std::string Rewriter::fresh_name() {
  std::string name;
  while (name.empty() || graph_.values.contains(name))
    name = fmt::format("{} ({})", node_name_, ++made_);
  return name;
}

std::string Rewriter::resolved(std::string name) const {
  for (auto alias = aliases_.find(name); alias != aliases_.end(); alias = aliases_.find(name))
    name = alias->second;
  return name;
}

void Rewriter::resolve(Op& op) const {
  for (std::string& input : op.inputs) input = resolved(input);
}

void Rewriter::add(Op op) {
  if (++made_ > kMostNodes || nesting_ > kDeepestNesting) {
    graph_.where(op).fail(
        fmt::format("the model expands to over {} nodes, or {} levels of functions; split it",
                    kMostNodes, kDeepestNesting));
  }
  resolve(op);
  for (const std::string& input : op.inputs) {
    if (!input.empty() && !graph_.values.contains(input))
      graph_.where(op).fail(
          fmt::format("nothing gives '{}'; check the model with onnx.checker", input));
  }
  for (const std::string& output : op.outputs) {
    if (!output.empty() && (graph_.values.contains(output) || aliases_.contains(output)))
      graph_.where(op).fail(
          fmt::format("'{}' is made twice; check the model with onnx.checker", output));
  }
  const Op as_read = op;
  graph_.guard(as_read, [&] {
    if (expand(op)) return;
    std::vector<std::optional<Shape>> hinted;
    for (const std::string& output : op.outputs)
      hinted.push_back(hints_.contains(output) ? binding_.hinted(*hints_.at(output))
                                               : std::nullopt);
    infer(graph_, op, hinted, folding_budget_);
    keep(std::move(op));
  });
}

// What cannot be expanded stays, with the reason.
bool Rewriter::expand(Op& op) {
  const std::string outer = std::exchange(node_name_, op.name);
  const int nesting = nesting_++;
  bool done = false;
  try {
    done = inline_body(op) || sequences_.expand(*this, op) ||
           (shapes_are_known(graph_, op) && expand_node(*this, op));
  } catch (const Unsupported& problem) {
    op.refusal = problem.what();
    for (const std::string& output : op.outputs) aliases_.erase(output);
  }
  nesting_ = nesting;
  node_name_ = outer;
  if (!done) return false;
  // An output that the expansion does not give is refused if anything needs it.
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    if (!op.has_output(i) || aliases_.contains(op.outputs[i]) ||
        graph_.values.contains(op.outputs[i]))
      continue;
    graph_.values[op.outputs[i]] = {};
    keep({op.type, op.name, {}, {op.outputs[i]}, {}, false, fmt::format("with its output {}", i)});
  }
  return true;
}

bool Rewriter::inline_body(const Op& op) {
  const Body* body = nullptr;
  if (const auto function = graph_.functions.find(op.type); function != graph_.functions.end())
    body = &function->second;
  if (op.type == "If" && graph_.input(op, 0).constant())
    body =
        op.attributes.at(graph_.scalar(op.inputs[0]).value() != 0 ? "then_branch" : "else_branch")
            .body.get();
  if (body == nullptr) return false;
  made_ += std::ssize(body->ops);
  Body instance = instance_of(*body, op, fresh_name());
  for (Op& inner : sorted(graph_, std::move(instance.ops))) add(std::move(inner));
  for (std::size_t i = 0; i < op.outputs.size(); ++i) define(op, instance.outputs.at(i), i);
  return true;
}

void Rewriter::keep(Op op) {
  const auto maker = std::make_shared<const Op>(op);
  for (const std::string& output : op.outputs) {
    if (!output.empty()) graph_.values.at(output).maker = maker;
  }
  graph_.ops.push_back(std::move(op));
}

bool Rewriter::define(const Op& node, const std::string& value, std::size_t output) {
  if (!node.has_output(output)) return true;
  const std::string target = resolved(value);
  require(graph_.values.contains(target) && target != node.outputs[output]);
  aliases_[node.outputs[output]] = target;
  readers_[target] += readers(node.outputs[output]);
  return true;
}

// A constant needs no operator, though it remembers its maker.
void Rewriter::remove_unneeded() {
  readers_.clear();
  for (GraphOutput& output : graph_.outputs) {
    output.value = resolved(output.value);
    if (!graph_.values.contains(output.value))
      throw InputError(
          fmt::format("{}: nothing gives the output '{}'; check the model with onnx.checker",
                      graph_.file, output.name));
    ++readers_[output.value];
  }
  std::vector<Op> needed;
  for (std::size_t i = graph_.ops.size(); i-- > 0;) {
    Op& op = graph_.ops[i];
    const auto is_read = [&](const std::string& name) {
      return !name.empty() && readers(name) > 0 && !value(name).constant();
    };
    if (std::ranges::none_of(op.outputs, is_read)) continue;
    for (const std::string& input : op.inputs) ++readers_[input];
    needed.push_back(std::move(op));
  }
  graph_.ops.assign(std::make_move_iterator(needed.rbegin()),
                    std::make_move_iterator(needed.rend()));
}

std::string Rewriter::op(std::string type, std::vector<std::string> inputs, Attributes attributes,
                         const std::string& name) {
  const std::string output = fresh_name();
  add({std::move(type),
       name.empty() ? node_name_ : name,
       std::move(inputs),
       {output},
       std::move(attributes)});
  std::string result = resolved(output);
  if (const Op& made = graph_.maker(result); made.refusal && !value(result).shape)
    throw Unsupported(*made.refusal);
  return result;
}

std::string Rewriter::constant(Shape shape, Numbers numbers, Element element) {
  std::string name = fresh_name();
  graph_.values[name] = {std::move(shape), element, [all = std::move(numbers)] { return all; },
                         Known::constant};
  return name;
}

std::string Rewriter::filled(const Shape& shape, double number) {
  return op("Expand", {scalar(number)}, {{"shape", Attribute::of(shape)}});
}

std::string Rewriter::filled_in_8_bits(Index count, double number) {
  const std::string steps =
      op("Expand", {scalar(127, Element::int8)}, {{"shape", Attribute::of(count)}});
  return op("DequantizeLinear", {steps, scalar(number / 127)});
}

std::string Rewriter::cast(const std::string& value, Element to) {
  return op("Cast", {value}, {{"to", Attribute::of(static_cast<Index>(to))}});
}

std::string Rewriter::reshape(const std::string& value, const Shape& shape) {
  return op("Reshape", {value},
            {{"shape", Attribute::of(shape)}, {"allowzero", Attribute::of(1.0)}});
}

std::string Rewriter::transpose(const std::string& value, const Shape& order) {
  return op("Transpose", {value}, {{"perm", Attribute::of(order)}});
}

std::string Rewriter::slice(const std::string& value, Index axis, Range part) {
  return op("Slice", {value},
            {{"starts", Attribute::of(part.first)},
             {"ends", Attribute::of(part.end())},
             {"axes", Attribute::of(axis)}});
}

std::string Rewriter::concat(std::vector<std::string> values, Index axis) {
  return op("Concat", std::move(values), {{"axis", Attribute::of(axis)}});
}

std::string Rewriter::times(const std::string& value, double factor) {
  return factor == 1 ? value : op("Mul", {value, scalar(factor)});
}

std::string Rewriter::plus(const std::string& value, const std::string& other) {
  return other.empty() ? value : op("Add", {value, other});
}

}  // namespace packsim::onnx_import
