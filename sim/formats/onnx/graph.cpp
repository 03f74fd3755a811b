#include "sim/formats/onnx/graph.h"

#include <fmt/format.h>

#include <cmath>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"

namespace packsim::onnx_import {
namespace {

Shape to_shape(const Numbers& numbers) {
  Shape shape;
  for (const double number : numbers) shape.push_back(to_index(number));
  return shape;
}

}  // namespace

double Op::number(const std::string& key, double usual) const {
  return attributes.contains(key) ? attributes.at(key).numbers.at(0) : usual;
}
Index Op::integer(const std::string& key, Index usual) const {
  return to_index(number(key, static_cast<double>(usual)));
}
Shape Op::integers(const std::string& key, const Shape& usual) const {
  return attributes.contains(key) ? to_shape(attributes.at(key).numbers) : usual;
}
std::string Op::word(const std::string& key, std::initializer_list<std::string_view> words) const {
  const auto found = attributes.find(key);
  if (found == attributes.end() || found->second.texts.at(0).empty())
    return std::string(*words.begin());
  const std::string& text = found->second.texts[0];
  if (std::ranges::count(words, text) == 0)
    throw Unsupported(fmt::format("with {} '{}'", key, text));
  return text;
}

void Graph::note(const std::string& text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
}

void Graph::guess(const std::string& name) {
  if (keeps_values() && std::ranges::count(guessed, name) == 0) guessed.push_back(name);
}

void Graph::departs(const Op& op, const std::string& how) {
  if (!keeps_values()) return;
  approximate = true;
  note(fmt::format("{} node '{}': {}", op.type, op.name, how));
}

const Op& Graph::maker(const std::string& value) const {
  static const Op kNone;
  const auto found = values.find(value);
  return found != values.end() && found->second.maker ? *found->second.maker : kNone;
}

std::optional<double> Graph::scalar(const std::string& value) const {
  const auto found = values.find(value);
  if (found == values.end() || !found->second.constant() || found->second.count() != 1)
    return std::nullopt;
  return found->second.numbers().at(0);
}

std::optional<Numbers> Graph::setting(const Op& op, const std::string& key, std::size_t i) const {
  if (op.attributes.contains(key)) return op.attributes.at(key).numbers;
  if (!op.has_input(i)) return std::nullopt;
  if (!input(op, i).has_numbers())
    throw Unsupported(
        fmt::format("its {} '{}' is not known before the run; if it is an input, give it with {}",
                    key, op.inputs[i], names.inputs));
  return input(op, i).numbers();
}

std::optional<Shape> Graph::integers(const Op& op, const std::string& key, std::size_t i) const {
  const std::optional<Numbers> numbers = setting(op, key, i);
  return numbers ? std::optional(to_shape(*numbers)) : std::nullopt;
}

Where Graph::where(const Op& op) const {
  return {std::make_shared<std::string>(fmt::format("{}: {} node '{}'", file, op.type, op.name))};
}

void Graph::guard(const Op& op, const std::function<void()>& body) const {
  interruption_point();
  try {
    body();
  } catch (const KeyError& error) {
    where(op).fail(error.what());
  } catch (const std::out_of_range&) {
    where(op).fail(
        "its inputs or attributes do not fit the operator; check the model with onnx.checker, and "
        "the sizes given by " +
        names.parameters);
  } catch (const std::bad_optional_access&) {
    where(op).fail("it lacks an input or an attribute; check the model with onnx.checker");
  }
}

void require(bool inputs_fit_the_operator) {
  if (!inputs_fit_the_operator) throw std::out_of_range("operator");
}

Index count_between(const Shape& shape, std::size_t first, std::size_t end) {
  require(first <= end && end <= shape.size());
  return element_count({shape.begin() + first, shape.begin() + end});
}

// Sums of a few of these still fit.
Index to_index(double number) {
  return std::isnan(number) ? 0 : static_cast<Index>(std::clamp(number, -0x1p53, 0x1p53));
}

Index checked_count(const Shape& shape) {
  double count = 1;
  for (const Index size : shape)
    count *= size < 0 ? INFINITY : static_cast<double>(std::max<Index>(size, 1));
  if (count > 0x1p40 || shape.size() > 16) throw std::out_of_range("shape");
  return element_count(shape);
}

}  // namespace packsim::onnx_import
