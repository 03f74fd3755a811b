#include "sim/formats/onnx/binding.h"

#include <fmt/format.h>

#include <sstream>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/onnx/model_file.h"
#include "sim/formats/workload/lengths_file.h"

namespace packsim::onnx_import {
namespace {

Value value_in_memory(const Tensor& tensor) {
  Numbers numbers(tensor.size());
  for (Index i = 0; i < tensor.size(); ++i)
    numbers[i] = to_real(read_integer(tensor.type(), tensor.data(), i));
  const std::map<Type, Element> elements{{Type::int8, Element::int8},
                                         {Type::uint8, Element::uint8},
                                         {Type::int16, Element::int16},
                                         {Type::int32, Element::int32},
                                         {Type::int64, Element::int64}};
  return {tensor.shape(), elements.at(tensor.type()), [numbers] { return numbers; }};
}

Value value_in_memory(const NpyNumbers& array) { return value_of(array); }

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
  for (const std::string& assignment : request.shapes) bind_shape(assignment);
  for (const std::string& assignment : request.inputs) bind_file(assignment);
  for (const auto& [name, tensor] : request.tensors) {
    const Where where{std::make_shared<std::string>(fmt::format("the tensor '{}'", name))};
    if (const auto* array = std::get_if<NpyNumbers>(&tensor);
        array != nullptr && std::ssize(array->numbers) != element_count(array->shape)) {
      where.fail(fmt::format("it has {} values, but its shape is {}; make them agree",
                             array->numbers.size(), to_text(array->shape)));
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
    text += fmt::format("; or give an input's whole shape with {} NAME=1,3,224,224",
                        context.names.shapes);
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
  if (!hint.dimensions || overridden_) return std::nullopt;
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

// NAME=TEXT, or TEXT alone if the model has one input.
Binding::Assignment Binding::assigned(const std::string& option,
                                      const std::string& assignment) const {
  const std::size_t equals = assignment.find('=');
  const bool unnamed = equals == std::string::npos;
  const std::string name =
      unnamed && graph_.inputs.size() == 1 ? graph_.inputs[0].name : assignment.substr(0, equals);
  const Where where{std::make_shared<std::string>(option + " " + assignment)};
  return {input_named(name, where), unnamed ? assignment : assignment.substr(equals + 1), where};
}

void Binding::bind_file(const std::string& assignment) {
  const auto [input, path, where] = assigned(context_.names.inputs, assignment);
  bind(input, read_value(context_.files, path), where, "file");
}

void Binding::bind_shape(const std::string& assignment) {
  auto [input, text, where] = assigned(context_.names.shapes, assignment);
  if (shaped_.contains(input.name)) where.fail("this input has a shape already; give one");
  std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == ' '; });
  std::ranges::replace(text, 'x', ',');
  Shape shape;
  std::istringstream sizes(text + ",");
  for (std::string word; std::getline(sizes, word, ',');) {
    const std::optional<Index> size = parse_integer(word);
    if (!size || *size < 0 || *size > kLongestAxis)
      where.fail(fmt::format("'{}' is no size; write whole numbers, such as 1,3,224,224", word));
    shape.push_back(size.value_or(1));
  }
  settle(input, shape, where, "shape");
  shaped_[input.name] = shape;
}

// The shape stands in the place of fixed sizes, and settles the symbols.
void Binding::settle(const Declared& input, const Shape& shape, const Where& where,
                     const std::string& kind) {
  graph_.guard({"input", input.name}, [&] { checked_count(shape); });
  if (!input.dimensions) return;
  if (shape.size() != input.dimensions->size()) {
    const auto is_one = [](const auto& dimension) { return dimension.first == 1; };
    if (element_count(shape) == 1 && std::ranges::all_of(*input.dimensions, is_one)) return;
    where.fail(fmt::format("the {} is {}, but the input has {} axes; make them agree", kind,
                           to_text(shape), input.dimensions->size()));
  }
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const auto& [size, given] = (*input.dimensions)[i];
    if (size != 0) {
      overridden_ = overridden_ || size != shape[i];
      continue;
    }
    const std::string symbol = lower_case(given);
    const Node* parameter = parameters_.find(symbol);
    const Index known =
        symbols_
            .try_emplace(symbol,
                         parameter != nullptr ? parameter->integer(1, kLongestAxis) : shape[i])
            .first->second;
    if (known != shape[i])
      where.fail(fmt::format("the {} is {}, but '{}' is {} elsewhere; make them agree", kind,
                             to_text(shape), given, known));
  }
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
  if (value.element != input.element && !(is_real(value.element) && is_real(input.element))) {
    where.fail(
        fmt::format("the {0}'s element type is not the input's, which is {1}; {0}s are never cast, "
                    "so {2} it again",
                    kind, name_of(input.element), kind == "file" ? "save" : "make"));
  }
  const Shape& shape = value.shape.value();
  if (const auto stated = shaped_.find(input.name);
      stated != shaped_.end() && stated->second != shape) {
    where.fail(fmt::format("the {} is {}, but the input is {}; make them agree", kind,
                           to_text(shape), to_text(stated->second)));
  }
  settle(input, shape, where, kind);
  value.element = input.element;
  value.known = Known::given;
  graph_.stored_elements += value.count();
  graph_.values[input.name] = value;
}

Shape Binding::shape_of(const Declared& input) {
  if (const auto stated = shaped_.find(input.name); stated != shaped_.end()) return stated->second;
  if (!input.dimensions) {
    throw InputError(fmt::format("{}: the input '{}' has no shape; give it with {}", graph_.file,
                                 input.name, context_.names.shapes));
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
