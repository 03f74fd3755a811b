#include <cmath>
#include <numeric>

#include "models/workload/shapes.h"
#include "sim/formats/onnx/inference.h"

namespace packsim::onnx_import {
namespace {

void require(bool condition) {
  if (!condition) throw std::out_of_range("shape");
}

Shape broadcast_together(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (std::size_t i = 0; i < a.size(); ++i) {
    require(a[i] == b[i] || a[i] == 1 || b[i] == 1);
    a[i] = a[i] == 1 ? b[i] : a[i];
  }
  return a;
}

Index product(const Shape& shape, std::size_t first, std::size_t end) {
  return element_count({shape.begin() + first, shape.begin() + end});
}

Shape reshaped(const Graph& g, const Op& op) {
  const Shape& input = g.shape(op, 0);
  Shape shape = g.integers(op, "shape", 1).value();
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 0 && op.integer("allowzero", 0) == 0) shape[i] = input.at(i);
  }
  if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
    *rest = 1;
    *rest = element_count(input) / std::max<Index>(checked_count(shape), 1);
  }
  require(checked_count(shape) == element_count(input));
  return shape;
}

Shape squeezed(const Graph& g, const Op& op) {
  const Shape& input = g.shape(op, 0);
  const std::optional<Shape> axes = g.integers(op, "axes", 1);
  const bool grows = op.type == "Unsqueeze";
  std::vector<bool> named(input.size() + (grows ? axes.value().size() : 0));
  for (const Index axis : axes.value_or(Shape{})) named[axis_in(axis, named.size())] = true;
  Shape shape;
  for (std::size_t i = 0, next = 0; i < named.size(); ++i) {
    if (grows) {
      shape.push_back(named[i] ? 1 : input.at(next++));
    } else if (input[i] != 1 || (axes && !named[i])) {
      shape.push_back(input[i]);
    }
  }
  return shape;
}

Shape windowed(const Graph& g, const Op& op) {
  const Shape& input = g.shape(op, 0);
  const Shape maps = as_maps(input);
  check_size(maps, "input");
  const auto [rows, columns] = slides(window_of(g, op), maps);
  Shape shape{input[0], op.type == "Conv" ? g.shape(op, 1).at(0) : input[1], rows.output,
              columns.output};
  if (input.size() == 3) shape.erase(shape.begin() + 2);
  return shape;
}

Shape multiplied(const Graph& g, const Op& op) {
  Shape a = g.shape(op, 0);
  Shape b = g.shape(op, 1);
  require(!a.empty() && !b.empty());
  if (op.type == "Gemm")
    return {a.at(op.integer("transA", 0) != 0 ? 1 : 0), b.at(op.integer("transB", 0) != 0 ? 0 : 1)};
  const MatmulShape m = matmul_shape(a, b);
  Shape shape = m.batch;
  if (a.size() > 1) shape.push_back(m.m);
  if (b.size() > 1) shape.push_back(m.n);
  return shape;
}

std::optional<Shape> of_layout(const Graph& g, const Op& op) {
  Shape shape = g.shape(op, 0);
  if (op.type == "Reshape") return reshaped(g, op);
  if (op.is({"Squeeze", "Unsqueeze"})) return squeezed(g, op);
  if (op.type == "Expand") return broadcast_together(shape, g.integers(op, "shape", 1).value());
  if (op.type == "Flatten") {
    const Index given = op.integer("axis", 1);
    const std::size_t axis = given == std::ssize(shape) ? given : axis_in(given, shape.size());
    return Shape{product(shape, 0, axis), product(shape, axis, shape.size())};
  }
  if (op.type == "Transpose") {
    for (std::size_t i = 0; const Index axis : permutation_of(op, shape.size()))
      shape[i++] = g.shape(op, 0)[axis];
  } else if (op.type == "Gather") {
    const auto at = shape.erase(shape.begin() + axis_in(op.integer("axis", 0), shape.size()));
    shape.insert(at, g.shape(op, 1).begin(), g.shape(op, 1).end());
  } else if (op.type == "Concat") {
    const std::size_t axis = axis_in(op.integer("axis", 1), shape.size());
    for (std::size_t i = 1; i < op.inputs.size(); ++i) shape[axis] += g.shape(op, i).at(axis);
  } else if (op.type == "Pad" && !op.has_input(3)) {
    const Shape pads = g.integers(op, "pads", 1).value();
    for (std::size_t i = 0; i < shape.size(); ++i)
      shape[i] += pads.at(i) + pads.at(i + shape.size());
  } else if (op.type.starts_with("Reduce")) {
    const std::vector<bool> reduced = reduced_axes(g, op);
    shape.clear();
    for (std::size_t i = 0; i < reduced.size(); ++i) {
      if (!reduced[i] || op.integer("keepdims", 1) != 0)
        shape.push_back(reduced[i] ? 1 : g.shape(op, 0)[i]);
    }
  } else {
    return std::nullopt;
  }
  return shape;
}

// Of the operators that make a tensor from settings.
std::optional<Shape> of_source(const Graph& g, const Op& op) {
  if (op.type == "Constant") {
    require(op.attributes.size() == 1);
    const auto& [key, attribute] = *op.attributes.begin();
    return key == "value"       ? attribute.tensor.shape
           : key.ends_with('s') ? Shape{std::ssize(attribute.numbers)}
                                : Shape{};
  }
  if (op.type == "ConstantOfShape") return g.integers(op, "shape", 0);
  if (op.type == "Size") return Shape{};
  if (op.type == "Shape") return Shape{cuts_of(g, op)[0].shape};
  if (op.type != "Range") return std::nullopt;
  const auto number = [&](const char* key, int i) { return g.setting(op, key, i).value().at(0); };
  return Shape{std::max<Index>(
      to_index(std::ceil((number("limit", 1) - number("start", 0)) / number("delta", 2))), 0)};
}

void cut_axis(Cut& cut, std::size_t axis, Index start, Index end, Index step) {
  require(step != 0);
  const Index size = cut.shape[axis];
  const Index back = step < 0 ? 1 : 0;
  start = std::clamp(start < 0 ? start + size : start, Index{0}, std::max<Index>(size - back, 0));
  end = std::clamp(end < 0 ? end + size : end, -back, size - back);
  cut.shape[axis] = size == 0 ? 0
                              : ceil_div(std::max<Index>(step > 0 ? end - start : start - end, 0),
                                         std::abs(step));
  cut.first[axis] = start;
  cut.step[axis] = cut.shape[axis] > 1 ? step : 1;
}

}  // namespace

std::vector<Shape> infer_shapes(const Graph& g, const Op& op) {
  if (op.is({"Identity",
             "Dropout",
             "Cast",
             "CastLike",
             "Relu",
             "Clip",
             "Erf",
             "Tanh",
             "Gelu",
             "Sigmoid",
             "Softmax",
             "LogSoftmax",
             "Sqrt",
             "Neg",
             "Not",
             "Exp",
             "Log",
             "Abs",
             "Floor",
             "Ceil",
             "Sin",
             "Cos",
             "LeakyRelu",
             "HardSigmoid",
             "HardSwish",
             "Elu",
             "Selu",
             "PRelu",
             "Mish",
             "Softplus",
             "Reciprocal",
             "BatchNormalization",
             "InstanceNormalization",
             "LayerNormalization",
             "LRN",
             "QuantizeLinear",
             "DequantizeLinear",
             "Trilu",
             "IsNaN",
             "CumSum"}))
    return {g.shape(op, 0)};
  if (op.is({"Add", "Sub", "Mul", "Div", "Pow", "Mod", "Sum", "Max", "Min", "Equal", "Greater",
             "Less", "GreaterOrEqual", "LessOrEqual", "And", "Or", "Where"})) {
    if (op.attributes.contains("axis"))
      throw Unsupported("with the broadcasting of opsets before 7");
    Shape shape = g.shape(op, 0);
    for (std::size_t i = 1; i < op.inputs.size(); ++i)
      shape = broadcast_together(shape, g.shape(op, i));
    return {shape};
  }
  if (op.is({"Conv", "MaxPool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool"}))
    return {windowed(g, op)};
  if (op.is({"Gemm", "MatMul"})) return {multiplied(g, op)};
  if (op.is({"Slice", "Split"})) {
    std::vector<Shape> shapes;
    for (const Cut& cut : cuts_of(g, op)) shapes.push_back(cut.shape);
    return shapes;
  }
  std::optional<Shape> shape = of_source(g, op);
  if (!shape && op.has_input(0)) shape = of_layout(g, op);
  return shape ? std::vector<Shape>{*shape} : std::vector<Shape>{};
}

std::vector<Cut> cuts_of(const Graph& g, const Op& op) {
  const Shape input = op.type == "Shape" ? Shape{std::ssize(g.shape(op, 0))} : g.shape(op, 0);
  std::vector<Cut> cuts(op.outputs.size(), {input, Shape(input.size(), 0), Shape(input.size(), 1)});
  if (op.type == "Shape") {
    cut_axis(cuts[0], 0, op.integer("start", 0), op.integer("end", input[0]), 1);
  } else if (op.type == "Split") {
    const std::size_t axis = axis_in(op.integer("axis", 0), input.size());
    const Shape sizes = g.integers(op, "split", 1)
                            .value_or(Shape(cuts.size(), ceil_div(input[axis], std::ssize(cuts))));
    for (Index i = 0, first = 0; i < std::ssize(cuts); first += cuts[i++].shape[axis])
      cut_axis(cuts[i], axis, first, first + sizes.at(i), 1);
  } else {
    const Shape starts = g.integers(op, "starts", 1).value();
    const Shape ends = g.integers(op, "ends", 2).value();
    const std::optional<Shape> axes = g.integers(op, "axes", 3);
    const Shape steps = g.integers(op, "steps", 4).value_or(Shape(starts.size(), 1));
    for (Index i = 0; i < std::ssize(starts); ++i)
      cut_axis(cuts[0], axis_in(axes ? axes->at(i) : i, input.size()), starts[i], ends.at(i),
               steps.at(i));
  }
  return cuts;
}

Shape permutation_of(const Op& op, std::size_t rank) {
  Shape reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  Shape axes = op.integers("perm", reversed);
  require(std::ranges::is_permutation(axes, reversed));
  return axes;
}

std::vector<bool> reduced_axes(const Graph& g, const Op& op) {
  const Shape axes = g.integers(op, "axes", 1).value_or(Shape{});
  std::vector<bool> reduced(g.shape(op, 0).size(),
                            axes.empty() && op.integer("noop_with_empty_axes", 0) == 0);
  for (const Index axis : axes) reduced[axis_in(axis, reduced.size())] = true;
  return reduced;
}

Shape as_maps(const Shape& shape) {
  if (shape.size() > 4) throw Unsupported("in three dimensions");
  return shape.size() == 4 ? shape : Shape{shape.at(0), shape.at(1), 1, shape.at(2)};
}

Window window_of(const Graph& g, const Op& op) {
  if (op.type.starts_with("Global")) return {.global = true};
  const Shape& input = g.shape(op, 0);
  const Shape maps = as_maps(input);
  const std::size_t rank = input.size() - 2;
  Shape kernel = op.integers("kernel_shape");
  if (op.type == "Conv") {
    require(g.shape(op, 1).size() == input.size());
    kernel.assign(g.shape(op, 1).begin() + 2, g.shape(op, 1).end());
  }
  const Shape pads = op.integers("pads", Shape(2 * rank));
  const std::string mode = op.text("auto_pad");
  Window w{.ceil = op.integer("ceil_mode", 0) != 0};
  for (std::size_t i = 0; i < rank; ++i) {
    const std::size_t a = i + 2 - rank;
    w.kernel[a] = kernel.at(i);
    w.stride[a] = op.integers("strides", Shape(rank, 1)).at(i);
    w.dilation[a] = op.integers("dilations", Shape(rank, 1)).at(i);
    for (const Index size :
         {w.kernel[a], w.stride[a], w.dilation[a], pads.at(i) + 1, pads.at(i + rank) + 1})
      require(size >= 1 && size <= kLongestAxis);
    w.padding[a] = pads[i];
    w.padding[a + 2] = pads[i + rank];
    if (!mode.starts_with("SAME")) continue;
    const Index total = std::max<Index>((ceil_div(maps[a + 2], w.stride[a]) - 1) * w.stride[a] +
                                            (w.kernel[a] - 1) * w.dilation[a] + 1 - maps[a + 2],
                                        0);
    w.padding[a] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
    w.padding[a + 2] = total - w.padding[a];
  }
  return w;
}

}  // namespace packsim::onnx_import
