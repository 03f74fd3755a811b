#include "sim/formats/onnx/binding.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/workload/lengths_file.h"

namespace packsim::onnx_import {
namespace {

Value value_in_memory(const Tensor& tensor) {
  Numbers numbers(tensor.size());
  for (Index i = 0; i < tensor.size(); ++i) numbers[i] = tensor.at(i);
  const std::map<Type, Element> elements{{Type::int8, Element::int8},
                                         {Type::uint8, Element::uint8},
                                         {Type::int32, Element::int32},
                                         {Type::int64, Element::other}};
  return {tensor.shape(), elements.at(tensor.type()), [numbers] { return numbers; }};
}

Value value_in_memory(const RealTensor& tensor) {
  return {tensor.shape, Element::real, [numbers = tensor.values] { return numbers; }};
}

}  // namespace

std::vector<std::string> parameters_of(const Graph& graph) {
  std::set<std::string> names{"lengths", "batch", "skip"};
  for (const Declared& input : graph.inputs) {
    if (!input.dimensions) continue;
    for (const auto& dimension : *input.dimensions) names.insert(lower_case(dimension.second));
  }
  names.erase("");
  return {names.begin(), names.end()};
}

Binding::Binding(ReadContext& context, Graph& graph, const WorkloadRequest& request)
    : context_(context), graph_(graph) {
  read_parameters(request.parameters);
  read_batch();
  for (const std::string& assignment : request.inputs) bind_file(assignment);
  for (const auto& [name, tensor] : request.tensors) {
    const Where where{std::make_shared<std::string>(fmt::format("the tensor '{}'", name))};
    if (const auto* real = std::get_if<RealTensor>(&tensor);
        real != nullptr && std::ssize(real->values) != element_count(real->shape)) {
      where.fail(fmt::format("it has {} values, but its shape is {}; make them agree",
                             real->values.size(), to_text(real->shape)));
    }
    bind(input_named(name, where),
         std::visit([](const auto& given) { return value_in_memory(given); }, tensor), where,
         "tensor");
  }
  for (const Declared& input : graph.inputs) {
    if (!graph.values.contains(input.name))
      graph.values[input.name] = {shape_of(input), input.element};
  }
  if (!missing_.empty()) {
    std::string text = graph.file + ": these dimensions are symbolic; give each a size:";
    for (const std::string& symbol : missing_)
      text += fmt::format(" {} {}", context.names.parameters, symbol);
    throw InputError(text);
  }
  for (const Node& value : parameters_.items) {
    if (symbols_.contains(value.key) || lengths_) continue;
    value.fail(
        fmt::format("the model has no symbolic dimension '{}', and no lengths are given; remove it",
                    value.key));
  }
}

std::optional<Shape> Binding::hinted(const Declared& hint) const {
  if (!hint.dimensions) return std::nullopt;
  Shape shape;
  for (const auto& [size, symbol] : *hint.dimensions) {
    if (size == 0 && !symbols_.contains(lower_case(symbol))) return std::nullopt;
    shape.push_back(size != 0 ? size : symbols_.at(lower_case(symbol)));
  }
  return shape;
}

void Binding::read_parameters(const std::vector<std::string>& assignments) {
  const std::vector<std::string> known = parameters_of(graph_);
  for (const std::string& assignment : assignments) {
    const Node value = parse_assignment(context_.names.parameters, assignment);
    if (std::ranges::count(known, value.key) == 0) {
      value.fail(fmt::format("the model has no symbolic dimension '{}'; {}", value.key,
                             suggest(value.key, {known.begin(), known.end()})));
    }
    set(parameters_, value.key, value);
  }
}

void Binding::read_batch() {
  const Node* from = parameters_.find("lengths");
  if (from == nullptr) return;
  Node keys;
  set(keys, "from", *from);
  if (const Node* batch = parameters_.find("batch")) set(keys, "count", *batch);
  if (const Node* skip = parameters_.find("skip")) set(keys, "skip", *skip);
  set_place(keys, from->where);
  const Ragged batch = read_lengths(context_, keys, 1);
  lengths_.emplace();
  for (Index s = 0; s < batch.sequences(); ++s) lengths_->push_back(batch.length(s));
}

// NAME=FILE, or FILE alone if the model has one input.
void Binding::bind_file(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  const bool unnamed = equals == std::string::npos;
  const std::string name =
      unnamed && graph_.inputs.size() == 1 ? graph_.inputs[0].name : assignment.substr(0, equals);
  const Where where{std::make_shared<std::string>(context_.names.inputs + " " + assignment)};
  const Declared& input = input_named(name, where);
  const std::string path = unnamed ? assignment : assignment.substr(equals + 1);
  bind(input, read_value(context_.files, path), where, "file");
}

const Declared& Binding::input_named(const std::string& name, const Where& where) const {
  std::vector<std::string_view> names;
  for (const Declared& input : graph_.inputs) {
    if (input.name == name) return input;
    names.emplace_back(input.name);
  }
  where.fail(fmt::format("the model has no input '{}'; {}", name, suggest(name, names)));
}

void Binding::bind(const Declared& input, Value value, const Where& where,
                   const std::string& kind) {
  value.constant = false;
  if (value.element != input.element) {
    where.fail(fmt::format(
        "the {0}'s element type is not the input's; {0}s are never cast, so save it again", kind));
  }
  const Shape& shape = value.shape.value();
  if (const auto& dimensions = input.dimensions) {
    // The value's sizes settle the symbols that no parameter has.
    for (std::size_t i = 0; i < std::min(shape.size(), dimensions->size()); ++i) {
      const std::string symbol = lower_case((*dimensions)[i].second);
      if (!symbol.empty() && parameters_.find(symbol) == nullptr)
        symbols_.try_emplace(symbol, shape[i]);
    }
    const Shape wanted = shape_of(input);
    const bool both_scalars = element_count(wanted) == 1 && element_count(shape) == 1;
    if (wanted != shape && !both_scalars) {
      where.fail(fmt::format("the {} is {}, but the input is {}; make them agree", kind,
                             to_text(shape), to_text(wanted)));
    }
  }
  graph_.values[input.name] = value;
}

Shape Binding::shape_of(const Declared& input) {
  if (!input.dimensions) {
    throw InputError(fmt::format("{}: the input '{}' has no shape; give it with {}", graph_.file,
                                 input.name, context_.names.inputs));
  }
  Shape shape;
  for (const auto& [size, given] : *input.dimensions) {
    if (size != 0) {
      shape.push_back(size);
      continue;
    }
    const std::string symbol = lower_case(given);
    if (const Node* value = parameters_.find(symbol))
      symbols_[symbol] = value->integer(1, kLongestAxis);
    // A ragged batch replaces the dense one, whose sizes then serve only to fold the shapes.
    if (lengths_) {
      const Index longest = std::max<Index>(std::ranges::max(*lengths_), 2);
      symbols_.try_emplace(symbol, shape.empty() ? std::ssize(*lengths_) : longest);
    }
    if (!symbols_.contains(symbol)) missing_.insert(given + "=SIZE");
    shape.push_back(symbols_.contains(symbol) ? symbols_.at(symbol) : 1);
  }
  graph_.guard({"input", input.name}, [&] { checked_count(shape); });
  return shape;
}

}  // namespace packsim::onnx_import
