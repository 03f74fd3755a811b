#include "sim/formats/onnx/folding.h"

#include <cmath>

#include "models/tensor/axes.h"
#include "models/tensor/triangle.h"
#include "sim/formats/onnx/shapes.h"

namespace packsim::onnx_import {
namespace {

// Element `at` of the result is element first + at * strides of the input.
Numbers strided(const Numbers& input, const Shape& shape, Index first, const Shape& strides) {
  Numbers all(element_count(shape));
  for (Index i = 0; i < std::ssize(all); ++i) {
    Index source = first;
    for (Index axis = std::ssize(shape) - 1, rest = i; axis >= 0; rest /= shape[axis--])
      source += rest % shape[axis] * strides[axis];
    all[i] = input.at(source);
  }
  return all;
}

Maker strided_view(const Folding& f, Index first, const Shape& strides) {
  return [input = f.inputs.at(0), shape = f.shape(), first, strides] {
    return strided(input.numbers(), shape, first, strides);
  };
}

Numbers expanded(const Value& value, const Shape& shape) {
  const Shape own = with_rank(value.shape.value(), shape.size());
  Shape strides = row_major_strides(own);
  for (std::size_t i = 0; i < own.size(); ++i) strides[i] = own[i] == 1 ? 0 : strides[i];
  return strided(value.numbers(), shape, 0, strides);
}

// A tensor seen as [outer, length, inner], where `length` is one of its axes.
struct AroundAxis {
  AroundAxis(const Shape& shape, std::size_t axis)
      : outer(element_count({shape.begin(), shape.begin() + axis})),
        length(shape.at(axis)),
        inner(element_count({shape.begin() + axis + 1, shape.end()})) {}

  // Appends the elements [o, along, :] of `from`.
  void copy(const Numbers& from, Index o, Range along, Numbers& to) const {
    const Index first = (o * length + along.first) * inner;
    for (Index i = 0; i < along.count * inner; ++i) to.push_back(from.at(first + i));
  }

  Index outer;
  Index length;
  Index inner;
};

bool gives_whole_numbers(const Folding& f) { return f.result().element != Element::real; }

}  // namespace

FoldRule fold::each(const std::function<double(double)>& function) {
  return {[function](const Folding& f) -> Maker {
    return [function, input = f.inputs.at(0)] {
      Numbers all = input.numbers();
      std::ranges::transform(all, all.begin(), function);
      return all;
    };
  }};
}

FoldRule fold::pairs(const std::function<double(double, double)>& function) {
  return {[function](const Folding& f) -> Maker {
    if (f.inputs.size() > 2) return {};
    return [function, inputs = f.inputs, shape = f.shape()] {
      Numbers all = expanded(inputs.at(0), shape);
      std::ranges::transform(all, expanded(inputs.back(), shape), all.begin(), function);
      return all;
    };
  }};
}

Maker fold::cast(const Folding& f) {
  if (!gives_whole_numbers(f)) return same_numbers(f);
  return each([](double x) { return std::trunc(x); }).make(f);
}

Maker fold::divide(const Folding& f) {
  if (!gives_whole_numbers(f)) return pairs(std::divides<>()).make(f);
  return pairs([](double a, double b) { return std::trunc(a / b); }).make(f);
}

Maker fold::where(const Folding& f) {
  return [inputs = f.inputs, shape = f.shape()] {
    Numbers all = expanded(inputs.at(0), shape);
    const Numbers if_true = expanded(inputs.at(1), shape);
    const Numbers if_false = expanded(inputs.at(2), shape);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = all[i] != 0 ? if_true[i] : if_false[i];
    return all;
  };
}

Maker fold::same_numbers(const Folding& f) { return f.inputs.at(0).numbers; }

Maker fold::expand(const Folding& f) {
  return [input = f.inputs.at(0), shape = f.shape()] { return expanded(input, shape); };
}

Maker fold::concat(const Folding& f) {
  const std::size_t axis = resolve_axis(f.op.integer("axis", 1), f.shape().size());
  return [inputs = f.inputs, axis, result = AroundAxis(f.shape(), axis)] {
    std::vector<Numbers> parts;
    parts.reserve(inputs.size());
    for (const Value& input : inputs) parts.push_back(input.numbers());
    Numbers all;
    for (Index o = 0; o < result.outer && result.inner > 0; ++o) {
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const AroundAxis part(inputs[i].shape.value(), axis);
        part.copy(parts[i], o, {0, part.length}, all);
      }
    }
    return all;
  };
}

Maker fold::gather(const Folding& f) {
  const Shape& shape = f.inputs.at(0).shape.value();
  const AroundAxis table(shape, resolve_axis(f.op.integer("axis", 0), shape.size()));
  return [inputs = f.inputs, table] {
    const Numbers entries = inputs.at(0).numbers();
    const Numbers indices = inputs.at(1).numbers();
    Numbers all;
    for (Index o = 0; o < table.outer && table.inner > 0; ++o) {
      for (const double number : indices) {
        const Index index = to_index(number);
        if (index < -table.length || index >= table.length) throw std::out_of_range("index");
        table.copy(entries, o, {index < 0 ? index + table.length : index, 1}, all);
      }
    }
    return all;
  };
}

Maker fold::transpose(const Folding& f) {
  const Shape own = row_major_strides(f.inputs.at(0).shape.value());
  Shape strides;
  for (const Index axis : permutation_of(f.op, own.size())) strides.push_back(own[axis]);
  return strided_view(f, 0, strides);
}

Maker fold::cut(const Folding& f) {
  const Cut part = cuts_of(f.graph, f.op).at(f.output);
  Shape strides = row_major_strides(f.inputs.at(0).shape.value());
  Index first = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    first += part.first[axis] * strides[axis];
    strides[axis] *= part.step[axis];
  }
  return strided_view(f, first, strides);
}

Maker fold::triangle(const Folding& f) {
  const Shape& shape = f.shape();
  const Diagonal diagonal{f.op.integer("upper", 1) != 0 ? Side::upper : Side::lower,
                          f.graph.integers(f.op, "k", 1).value_or(Shape{0}).at(0)};
  const Triangle kept(shape.at(shape.size() - 2), shape.back(), diagonal);
  return [input = f.inputs.at(0), kept] {
    Numbers all = input.numbers();
    for (Index i = 0; i < std::ssize(all); ++i) {
      if (!kept.holds(i / kept.columns() % kept.rows(), i % kept.columns())) all[i] = 0;
    }
    return all;
  };
}

Maker fold::constant(const Folding& f) {
  const Attribute& given = f.op.attributes.begin()->second;
  if (given.tensor.numbers) return given.tensor.numbers;
  return [numbers = given.numbers] { return numbers; };
}

Maker fold::filled(const Folding& f) {
  const auto given = f.op.attributes.find("value");
  const Maker value = given != f.op.attributes.end() ? given->second.tensor.numbers : Maker();
  return [value, count = element_count(f.shape())] {
    return Numbers(count, value ? value().at(0) : 0);
  };
}

Maker fold::range(const Folding& f) {
  const double start = f.inputs.at(0).numbers().at(0);
  const double step = f.inputs.at(2).numbers().at(0);
  return [start, step, count = f.shape()[0]] {
    Numbers all(count);
    for (Index i = 0; i < count; ++i) all[i] = start + static_cast<double>(i) * step;
    return all;
  };
}

Maker fold::shape(const Folding& f) {
  const auto first = f.inputs.at(0).shape.value().begin() + cuts_of(f.graph, f.op)[0].first[0];
  return [sizes = Numbers(first, first + f.shape()[0])] { return sizes; };
}

Maker fold::size(const Folding& f) {
  const auto count = static_cast<double>(element_count(f.inputs.at(0).shape.value()));
  return [count] { return Numbers{count}; };
}

Element element::real(const Op& /*op*/, const std::vector<Value>& /*inputs*/) {
  return Element::real;
}

Element element::wide(const Op& /*op*/, const std::vector<Value>& /*inputs*/) {
  return Element::other;
}

Element element::of_first_input(const Op& /*op*/, const std::vector<Value>& inputs) {
  return inputs.at(0).element;
}

Element element::of_last_input(const Op& /*op*/, const std::vector<Value>& inputs) {
  return inputs.at(inputs.size() - 1).element;
}

Element element::of_zero_point(const Op& /*op*/, const std::vector<Value>& inputs) {
  return inputs.size() > 2 ? inputs[2].element : Element::uint8;
}

Element element::of_attribute(const Op& op, const std::vector<Value>& /*inputs*/) {
  if (op.attributes.contains("value")) return op.attributes.at("value").tensor.element;
  const bool whole = op.attributes.contains("value_int") || op.attributes.contains("value_ints");
  return whole ? Element::other : Element::real;
}

Element element::cast_to(const Op& op, const std::vector<Value>& /*inputs*/) {
  return op.attributes.at("to").tensor.element;
}

}  // namespace packsim::onnx_import
