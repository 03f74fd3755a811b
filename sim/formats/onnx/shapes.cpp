#include "sim/formats/onnx/shapes.h"

#include <cmath>

#include "models/ops/concat.h"
#include "models/ops/flatten.h"
#include "models/ops/matmul.h"
#include "models/ops/transpose.h"

namespace packsim::onnx_import {
namespace {

void require(bool condition) {
  if (!condition) throw std::out_of_range("shape");
}

InputShapes input_shapes(const Graph& g, const Op& op) {
  InputShapes inputs{{g.shape(op, 0)}};
  for (std::size_t i = 1; i < op.inputs.size(); ++i) inputs.all.push_back(g.shape(op, i));
  return inputs;
}

Shape windowed(const Graph& g, const Op& op, Index channels) {
  const Shape& input = g.shape(op, 0);
  const Shape maps = as_maps(input);
  check_size(maps, "input");
  const auto [rows, columns] = slides(window_of(g, op), maps);
  if (input.size() == 3) return {input[0], channels, columns.output};
  return {input[0], channels, rows.output, columns.output};
}

// Whether each of `rank` axes is among these.
std::vector<bool> named_axes(const Shape& axes, std::size_t rank) {
  std::vector<bool> named(rank);
  for (const Index axis : axes) named[resolve_axis(axis, rank)] = true;
  return named;
}

// As Python's start:end:step.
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

Shapes shapes::unknown(const Graph& /*g*/, const Op& /*op*/) { return {}; }

Shapes shapes::scalar(const Graph& /*g*/, const Op& /*op*/) { return {Shape{}}; }

Shapes shapes::same(const Graph& g, const Op& op) { return {g.shape(op, 0)}; }

Shapes shapes::broadcast(const Graph& g, const Op& op) {
  if (op.attributes.contains("axis")) throw Unsupported("with the broadcasting of opsets before 7");
  Shape shape;
  for (const Shape& input : input_shapes(g, op).all) shape = packsim::broadcast(shape, input);
  return {shape};
}

Shapes shapes::conv(const Graph& g, const Op& op) {
  return {windowed(g, op, g.shape(op, 1).at(0))};
}

Shapes shapes::pool(const Graph& g, const Op& op) {
  return {windowed(g, op, g.shape(op, 0).at(1))};
}

Shapes shapes::gemm(const Graph& g, const Op& op) {
  const Index rows = g.shape(op, 0).at(op.integer("transA", 0) != 0 ? 1 : 0);
  const Index columns = g.shape(op, 1).at(op.integer("transB", 0) != 0 ? 0 : 1);
  return {Shape{rows, columns}};
}

Shapes shapes::matmul(const Graph& g, const Op& op) {
  require(!g.shape(op, 0).empty() && !g.shape(op, 1).empty());
  return {Matmul::shape(input_shapes(g, op))};
}

Shapes shapes::reduce(const Graph& g, const Op& op) {
  const std::vector<bool> reduced = reduced_axes(g, op);
  Shape shape;
  for (std::size_t i = 0; i < reduced.size(); ++i) {
    if (!reduced[i] || op.integer("keepdims", 1) != 0)
      shape.push_back(reduced[i] ? 1 : g.shape(op, 0)[i]);
  }
  return {shape};
}

// Unlike a layer's, it may give a scalar or an empty tensor, as a graph's constants often are.
Shapes shapes::reshape(const Graph& g, const Op& op) {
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
  return {shape};
}

Shapes shapes::flatten(const Graph& g, const Op& op) {
  return {Flatten{.axis = op.integer("axis", 1)}.shape(input_shapes(g, op))};
}

Shapes shapes::squeeze(const Graph& g, const Op& op) {
  const Shape& input = g.shape(op, 0);
  const std::optional<Shape> axes = g.integers(op, "axes", 1);
  const std::vector<bool> named =
      axes ? named_axes(*axes, input.size()) : std::vector(input.size(), true);
  Shape shape;
  for (std::size_t i = 0; i < input.size(); ++i) {
    if (input[i] != 1 || !named[i]) shape.push_back(input[i]);
  }
  return {shape};
}

Shapes shapes::unsqueeze(const Graph& g, const Op& op) {
  const Shape& input = g.shape(op, 0);
  const Shape axes = g.integers(op, "axes", 1).value();
  Shape shape;
  std::size_t next = 0;
  for (const bool added : named_axes(axes, input.size() + axes.size()))
    shape.push_back(added ? 1 : input.at(next++));
  return {shape};
}

Shapes shapes::expand(const Graph& g, const Op& op) {
  return {packsim::broadcast(g.shape(op, 0), g.integers(op, "shape", 1).value())};
}

Shapes shapes::pad(const Graph& g, const Op& op) {
  const bool names_its_axes = op.has_input(3);
  if (names_its_axes) return {};
  Shape shape = g.shape(op, 0);
  const Shape pads = g.integers(op, "pads", 1).value();
  for (std::size_t i = 0; i < shape.size(); ++i) shape[i] += pads.at(i) + pads.at(i + shape.size());
  return {shape};
}

Shapes shapes::concat(const Graph& g, const Op& op) {
  return {Concat{.axis = op.integer("axis", 1)}.shape(input_shapes(g, op))};
}

Shapes shapes::transpose(const Graph& g, const Op& op) {
  return {Transpose{.axes = op.integers("perm")}.shape(input_shapes(g, op))};
}

Shapes shapes::gather(const Graph& g, const Op& op) {
  Shape shape = g.shape(op, 0);
  const auto at = shape.erase(shape.begin() + resolve_axis(op.integer("axis", 0), shape.size()));
  shape.insert(at, g.shape(op, 1).begin(), g.shape(op, 1).end());
  return {shape};
}

Shapes shapes::cut(const Graph& g, const Op& op) {
  Shapes all;
  for (const Cut& part : cuts_of(g, op)) all.push_back(part.shape);
  return all;
}

// Its one attribute is `value`, or such as `value_int` or `value_floats`.
Shapes shapes::constant(const Graph& /*g*/, const Op& op) {
  require(op.attributes.size() == 1);
  const auto& [key, attribute] = *op.attributes.begin();
  if (key == "value") return attribute.tensor.shape ? Shapes{*attribute.tensor.shape} : Shapes{};
  return {key.ends_with('s') ? Shape{std::ssize(attribute.numbers)} : Shape{}};
}

Shapes shapes::filled(const Graph& g, const Op& op) { return {g.integers(op, "shape", 0).value()}; }

Shapes shapes::range(const Graph& g, const Op& op) {
  const auto number = [&](const char* key, int i) { return g.setting(op, key, i).value().at(0); };
  const double steps = (number("limit", 1) - number("start", 0)) / number("delta", 2);
  return {Shape{std::max<Index>(to_index(std::ceil(steps)), 0)}};
}

std::vector<Cut> cuts_of(const Graph& g, const Op& op) {
  const Shape input = op.type == "Shape" ? Shape{std::ssize(g.shape(op, 0))} : g.shape(op, 0);
  std::vector<Cut> cuts(op.outputs.size(), {input, Shape(input.size(), 0), Shape(input.size(), 1)});
  if (op.type == "Shape") {
    cut_axis(cuts[0], 0, op.integer("start", 0), op.integer("end", input[0]), 1);
  } else if (op.type == "Split") {
    const std::size_t axis = resolve_axis(op.integer("axis", 0), input.size());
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
      cut_axis(cuts[0], resolve_axis(axes ? axes->at(i) : i, input.size()), starts[i], ends.at(i),
               steps.at(i));
  }
  return cuts;
}

Shape permutation_of(const Op& op, std::size_t rank) {
  return Transpose{.axes = op.integers("perm")}.permutation(rank);
}

std::vector<bool> reduced_axes(const Graph& g, const Op& op) {
  const Shape axes = g.integers(op, "axes", 1).value_or(Shape{});
  const std::size_t rank = g.shape(op, 0).size();
  const bool all = axes.empty() && op.integer("noop_with_empty_axes", 0) == 0;
  return all ? std::vector(rank, true) : named_axes(axes, rank);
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
    const Index total = w.same_padding(static_cast<int>(a), maps[a + 2]);
    w.padding[a] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
    w.padding[a + 2] = total - w.padding[a];
  }
  return w;
}

}  // namespace packsim::onnx_import
