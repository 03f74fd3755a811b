// Constant folding. A folded value computes its numbers when they are first asked for.
#include <cmath>

#include "sim/formats/onnx/inference.h"

namespace packsim::onnx_import {
namespace {

using Maker = std::function<Numbers()>;

constexpr Index kMostFoldedElements = Index{1} << 27;
constexpr int kDeepestFold = 500;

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

Numbers expanded(const Value& value, const Shape& shape) {
  Shape own = value.shape.value();
  own.insert(own.begin(), shape.size() - own.size(), 1);
  Shape strides = row_major_strides(own);
  for (std::size_t i = 0; i < own.size(); ++i) strides[i] = own[i] == 1 ? 0 : strides[i];
  return strided(value.numbers(), shape, 0, strides);
}

using Function = double (*)(double, double);
Function function_of(const std::string& type, bool whole) {
  static const std::map<std::string, Function> kAll{
      {"Add", [](double a, double b) { return a + b; }},
      {"Sub", [](double a, double b) { return a - b; }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Div", [](double a, double b) { return a / b; }},
      {"Mod", [](double a, double b) { return a - b * std::floor(a / b); }},
      {"Pow", [](double a, double b) { return std::pow(a, b); }},
      {"Max", [](double a, double b) { return std::max(a, b); }},
      {"Min", [](double a, double b) { return std::min(a, b); }},
      {"Equal", [](double a, double b) { return a == b ? 1.0 : 0.0; }},
      {"Less", [](double a, double b) { return a < b ? 1.0 : 0.0; }},
      {"Greater", [](double a, double b) { return a > b ? 1.0 : 0.0; }},
      {"LessOrEqual", [](double a, double b) { return a <= b ? 1.0 : 0.0; }},
      {"GreaterOrEqual", [](double a, double b) { return a >= b ? 1.0 : 0.0; }},
      {"And", [](double a, double b) { return a * b; }},
      {"Or", [](double a, double b) { return std::max(a, b); }},
      {"Not", [](double a, double) { return 1 - a; }},
      {"Neg", [](double a, double) { return -a; }},
      {"Sqrt", [](double a, double) { return std::sqrt(a); }},
      {"Floor", [](double a, double) { return std::floor(a); }},
      {"Ceil", [](double a, double) { return std::ceil(a); }},
      {"Reciprocal", [](double a, double) { return 1 / a; }}};
  if (type == "Div" && whole) return [](double a, double b) { return std::trunc(a / b); };
  if (type == "Cast")
    return whole ? [](double a, double) { return std::trunc(a); }
                 : [](double a, double) { return a; };
  return kAll.contains(type) ? kAll.at(type) : nullptr;
}

Maker elementwise(const Op& op, const std::vector<Value>& in, const Value& out) {
  const Shape& shape = out.shape.value();
  if (op.type == "Where") {
    return [in, shape] {
      Numbers all = expanded(in.at(0), shape);
      const std::array sides{expanded(in.at(2), shape), expanded(in.at(1), shape)};
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = sides[all[i] != 0 ? 1 : 0][i];
      return all;
    };
  }
  const Function function = function_of(op.type, out.element != Element::real);
  if (function == nullptr || in.size() > 2 ||
      (in.size() == 2 && in[1].shape.value().size() > shape.size()))
    return {};
  return [in, shape, function] {
    Numbers all = expanded(in.at(0), shape);
    const Numbers others = expanded(in.back(), shape);
    std::ranges::transform(all, others, all.begin(), function);
    return all;
  };
}

// Gather and Concat: slabs along one axis.
Maker slabs(const Op& op, const std::vector<Value>& in) {
  const Shape& first = in.at(0).shape.value();
  const std::size_t axis = axis_in(op.integer("axis", op.type == "Gather" ? 0 : 1), first.size());
  const Index outer = element_count({first.begin(), first.begin() + axis});
  const Index inner = element_count({first.begin() + axis + 1, first.end()});
  return [in, axis, outer, inner, gather = op.type == "Gather"] {
    std::vector<Numbers> parts;
    parts.reserve(in.size());
    for (const Value& value : in) parts.push_back(value.numbers());
    Numbers all;
    const auto copy = [&](std::size_t part, Index slab, Range rows) {
      const Index size = in[part].shape.value().at(axis);
      for (Index i = 0; i < rows.count * inner; ++i)
        all.push_back(parts[part].at((slab * size + rows.first) * inner + i));
    };
    for (Index slab = 0; slab < outer && inner > 0; ++slab) {
      for (std::size_t i = 0; i < (gather ? parts.at(1).size() : parts.size()); ++i) {
        if (gather)
          copy(0, slab,
               {static_cast<Index>(axis_in(to_index(parts[1][i]), in[0].shape.value()[axis])), 1});
        if (!gather) copy(i, slab, {0, in[i].shape.value().at(axis)});
      }
    }
    return all;
  };
}

Maker triangle(const Graph& g, const Op& op, const Value& input) {
  const Shape& shape = input.shape.value();
  const Diagonal diagonal{op.integer("upper", 1) != 0 ? Side::upper : Side::lower,
                          g.integers(op, "k", 1).value_or(Shape{0}).at(0)};
  return [input, t = Triangle(shape.at(shape.size() - 2), shape.back(), diagonal)] {
    Numbers all = input.numbers();
    for (Index i = 0; i < std::ssize(all); ++i)
      all[i] = t.holds(i / t.columns() % t.rows(), i % t.columns()) ? all[i] : 0;
    return all;
  };
}

Maker maker_of(const Graph& g, const Op& op, const std::vector<Value>& in, std::size_t output) {
  const Value& out = g.values.at(op.outputs[output]);
  const Shape& shape = out.shape.value();
  if (op.type == "Constant") {
    const Attribute& given = op.attributes.begin()->second;
    return given.tensor.numbers ? given.tensor.numbers
                                : [numbers = given.numbers] { return numbers; };
  }
  const Value& first = in.at(0);
  const Shape& sizes = first.shape.value();
  if (op.type == "Size")
    return [count = element_count(sizes)] { return Numbers{static_cast<double>(count)}; };
  if (op.type == "Shape") {
    const auto from = sizes.begin() + cuts_of(g, op)[0].first[0];
    return [all = Numbers(from, from + shape[0])] { return all; };
  }
  if (op.is({"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "CastLike"}))
    return first.numbers;
  if (op.type == "Expand") return [first, shape] { return expanded(first, shape); };
  if (op.is({"Gather", "Concat"})) return slabs(op, in);
  if (op.type == "Trilu") return triangle(g, op, first);
  if (op.type == "ConstantOfShape") {
    const Maker value =
        op.attributes.contains("value") ? op.attributes.at("value").tensor.numbers : Maker();
    return
        [value, count = element_count(shape)] { return Numbers(count, value ? value().at(0) : 0); };
  }
  if (op.type == "Range") {
    return [start = first.numbers().at(0), step = in.at(2).numbers().at(0), count = shape[0]] {
      Numbers all(count);
      for (Index i = 0; i < count; ++i) all[i] = start + static_cast<double>(i) * step;
      return all;
    };
  }
  if (!op.is({"Transpose", "Slice", "Split"})) return elementwise(op, in, out);
  const Shape own = row_major_strides(sizes);
  const Cut cut = op.type == "Transpose" ? Cut{shape, Shape(own.size()), Shape(own.size(), 1)}
                                         : cuts_of(g, op).at(output);
  Shape strides;
  Index start = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    strides.push_back(cut.step[i] *
                      own[op.type == "Transpose" ? permutation_of(op, own.size())[i] : i]);
    start += cut.first[i] * own[i];
  }
  return [first, shape, start, strides] { return strided(first.numbers(), shape, start, strides); };
}

Element element_of(const Op& op, const std::vector<Value>& in) {
  for (const char* key : {"value", "to"}) {
    if (op.attributes.contains(key) && op.is({"Constant", "ConstantOfShape", "Cast"}))
      return op.attributes.at(key).tensor.element;
  }
  if (op.type == "Constant")
    return op.attributes.begin()->first.starts_with("value_int") ? Element::other : Element::real;
  if (op.is({"Shape", "Size"})) return Element::other;
  if (in.empty() || op.is({"ConstantOfShape", "DequantizeLinear"})) return Element::real;
  if (op.type == "QuantizeLinear") return in.size() > 2 ? in[2].element : Element::uint8;
  return (op.is({"Where", "CastLike"}) ? in.back() : in[0]).element;
}

}  // namespace

void fold(Graph& graph, const Op& op) {
  std::vector<Value> in;
  int depth = 1;
  for (const std::string& name : op.inputs) {
    if (name.empty()) continue;
    in.push_back(graph.values.at(name));
    depth = std::max(depth, in.back().depth + 1);
  }
  const bool foldable = depth < kDeepestFold &&
                        (op.is({"Shape", "Size"}) || std::ranges::all_of(in, &Value::constant));
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    Value& out = graph.values.at(op.outputs[i]);
    out.element = element_of(op, in);
    const Maker maker = foldable && out.shape ? maker_of(graph, op, in, i) : Maker();
    if (!maker) continue;
    out.constant = true;
    out.depth = depth;
    // Shared, so that copying a value does not copy all that it was folded from.
    auto state = std::make_shared<std::pair<Maker, std::optional<Numbers>>>(maker, std::nullopt);
    out.numbers = [state, count = element_count(out.shape.value())] {
      if (count > kMostFoldedElements)
        throw Unsupported("it needs a constant of over 2^27 elements");
      if (!state->second) state->second = state->first();
      if (std::ssize(*state->second) != count) throw std::out_of_range("count");
      return *state->second;
    };
  }
}

}  // namespace packsim::onnx_import
