#include "sim/formats/onnx/shapes.h"

#include <cmath>
#include <numeric>

#include "models/ops/operation.h"
#include "sim/formats/onnx/attributes.h"

namespace packsim::onnx_import {
namespace {

Shape windowed(const Graph& g, const Op& op, Index channels) {
  const Shape& input = g.shape(op, 0);
  const Shape maps = as_maps(input);
  check_size(maps, "input");
  const Window window = window_of(g, op);
  if (maps.size() == 5) {
    const auto [depth, rows, columns] = volume_slides(window, maps);
    return {input[0], channels, depth.output, rows.output, columns.output};
  }
  const auto [rows, columns] = slides(window, maps);
  if (input.size() == 3) return {input[0], channels, columns.output};
  return {input[0], channels, rows.output, columns.output};
}

}  // namespace

Shapes shapes::unknown(const Graph& /*g*/, const Op& /*op*/) { return {}; }
Shapes shapes::scalar(const Graph& /*g*/, const Op& /*op*/) { return {Shape{}}; }
Shapes shapes::same(const Graph& g, const Op& op) { return {g.shape(op, 0)}; }
Shapes shapes::of_indices(const Graph& g, const Op& op) {
  require(g.shape(op, 0).size() == g.shape(op, 1).size());
  return {g.shape(op, 1)};
}

Shapes shapes::scaled(const Graph& g, const Op& op) {
  const Index block = op.integer("block_size", 0);
  const bool of_weights = g.input(op, 0).constant() && g.input(op, 1).constant();
  if (block != 0 && !of_weights) throw Unsupported("in blocks, of a tensor that is no constant");
  const Shape& shape = g.shape(op, 0);
  const bool typed = op.type == "DequantizeLinear" || op.has_input(2) || !op.flag("output_dtype") ||
                     range_of(element_numbered(op.integer("output_dtype", 0)));
  const bool reads_integers = op.type == "QuantizeLinear" || range_of(g.input(op, 0).element);
  if (!typed || !reads_integers || (op.has_input(2) && !range_of(g.input(op, 2).element)))
    throw Unsupported("with a type that is no integer of 4 to 32 bits");
  const bool nibbles = is_nibble(g.input(op, 0).element) ||
                       (op.has_input(2) && is_nibble(g.input(op, 2).element)) ||
                       is_nibble(element_numbered(op.integer("output_dtype", 0)));
  if (nibbles && !of_weights) throw Unsupported("to 4 bits, of a tensor that is no constant");
  if (block != 0) {
    require(block > 0);
    Shape blocks = shape;
    Index& along = blocks[resolve_axis(op.integer("axis", 1), shape.size())];
    along = ceil_div(along, block);
    require(g.shape(op, 1) == blocks && (!op.has_input(2) || g.shape(op, 2) == blocks));
    return {shape};
  }
  for (const std::size_t i : {1, 2}) {
    const Index count = i == 1 || op.has_input(i) ? g.input(op, i).count() : 1;
    require(count == 1 || count == shape[resolve_axis(op.integer("axis", 1), shape.size())]);
  }
  return {shape};
}

Shapes shapes::broadcast(const Graph& g, const Op& op) {
  if (op.attributes.contains("axis")) throw Unsupported("with the broadcasting of opsets before 7");
  require(op.inputs.size() <= 3 && op.has_input(0));
  Shape shape;
  for (const std::string& input : op.inputs) {
    if (!input.empty()) shape = packsim::broadcast(shape, g.shape(input));
  }
  return {shape};
}

Shapes shapes::conv(const Graph& g, const Op& op) {
  return {windowed(g, op, g.shape(op, 1).at(0))};
}

Shapes shapes::pool(const Graph& g, const Op& op) {
  Shapes all(op.outputs.size(), windowed(g, op, g.shape(op, 0).at(1)));
  return all;
}

Shapes shapes::conv_transpose(const Graph& g, const Op& op) {
  const ConvTranspose conv = conv_transpose_of(g, op);
  const Window& w = conv.window;
  Shape shape = as_maps(g.shape(op, 0));
  shape[1] = conv.filters;
  for (int a = 0; a < 2; ++a)
    shape[2 + a] = (shape[2 + a] - 1) * w.stride[a] + w.reach(a) + conv.output_padding[a] -
                   w.padding[a] - w.padding[a + 2];
  if (g.shape(op, 0).size() == 3) shape.erase(shape.begin() + 2);
  return {shape};
}

Shapes shapes::gemm(const Graph& g, const Op& op) {
  require(g.shape(op, 1).size() == 2);
  const Index across = op.flag("transB") ? 1 : 0;
  Shape shape = g.shape(op, 0);
  require(!shape.empty() && shape.back() == g.shape(op, 1)[across]);
  shape.back() = g.shape(op, 1)[1 - across];
  return {shape};
}

Shapes shapes::matmul(const Graph& g, const Op& op) {
  require(!g.shape(op, 0).empty() && !g.shape(op, 1).empty());
  return {Matmul::shape({{g.shape(op, 0), g.shape(op, 1)}})};
}

Shapes shapes::projection(const Graph& /*g*/, const Op& op) { return {op.integers("shape")}; }

Shapes shapes::recurrent(const Graph& g, const Op& op) {
  const Shape& x = g.shape(op, 0);
  const Shape& r = g.shape(op, 2);
  require(x.size() == 3 && r.size() == 3);
  const Shape state{r[0], x[1], r[2]};
  return {{x[0], r[0], x[1], r[2]}, state, state};
}

Shapes shapes::reduce(const Graph& g, const Op& op) {
  const std::vector<bool> reduced = reduced_axes(g, op);
  Shape shape;
  for (std::size_t i = 0; i < reduced.size(); ++i) {
    if (!reduced[i] || op.flag("keepdims", true))
      shape.push_back(reduced[i] ? 1 : g.shape(op, 0)[i]);
  }
  return {shape};
}

// Unlike a layer's, it may give a scalar or an empty tensor, as a graph's constants often are.
Shapes shapes::reshape(const Graph& g, const Op& op) {
  const Shape& input = g.shape(op, 0);
  Shape shape = g.integers(op, "shape", 1).value();
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 0 && !op.flag("allowzero")) shape[i] = input.at(i);
  }
  if (const auto rest = std::ranges::find(shape, -1); rest != shape.end()) {
    *rest = 1;
    *rest = element_count(input) / std::max<Index>(checked_count(shape), 1);
  }
  require(checked_count(shape) == element_count(input));
  return {shape};
}

Shapes shapes::flatten(const Graph& g, const Op& op) {
  return {Flatten{.axis = op.integer("axis", 1)}.shape({{g.shape(op, 0)}})};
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

Shapes shapes::tile(const Graph& g, const Op& op) {
  const Shape repeats = g.integers(op, "repeats", 1).value();
  require(to_real(checked_count(repeats)) * to_real(checked_count(g.shape(op, 0))) < 0x1p60 &&
          std::ranges::all_of(repeats, [](Index n) { return n < Index{1} << 22; }));
  return {Tile{.repeats = repeats}.shape({{g.shape(op, 0)}})};
}

Shapes shapes::pad(const Graph& g, const Op& op) {
  Shape shape = g.shape(op, 0);
  const Shape pads = pad_of(g, op).pads;
  for (std::size_t i = 0; i < shape.size(); ++i) shape[i] += pads[i] + pads[i + shape.size()];
  return {shape};
}

Shapes shapes::resize(const Graph& g, const Op& op) { return {resized(g, op).sizes}; }

Shapes shapes::shuffle(const Graph& g, const Op& op) {
  const PixelShuffle shuffle{.block = op.integer("blocksize", 0)};
  require(shuffle.block >= 1 && shuffle.block <= 1 << 10);
  const InputShapes input{{g.shape(op, 0)}};
  return {op.type == "DepthToSpace" ? DepthToSpace{shuffle}.shape(input)
                                    : SpaceToDepth{shuffle}.shape(input)};
}

Shapes shapes::concat(const Graph& g, const Op& op) {
  InputShapes inputs{{g.shape(op, 0)}};
  for (std::size_t i = 1; i < op.inputs.size(); ++i) inputs.all.push_back(g.shape(op, i));
  return {Concat{.axis = op.integer("axis", 1)}.shape(inputs)};
}

Shapes shapes::transpose(const Graph& g, const Op& op) {
  return {Transpose{.axes = op.integers("perm")}.shape({{g.shape(op, 0)}})};
}

Shapes shapes::slice(const Graph& g, const Op& op) {
  Shape shape;
  for (const AxisCut& cut : cuts_of(g, op)) shape.push_back(cut.count);
  return {shape};
}

Shapes shapes::gather(const Graph& g, const Op& op) {
  Shape shape = g.shape(op, 0);
  const auto at = shape.erase(shape.begin() + resolve_axis(op.integer("axis", 0), shape.size()));
  shape.insert(at, g.shape(op, 1).begin(), g.shape(op, 1).end());
  return {shape};
}

Shapes shapes::gather_nd(const Graph& g, const Op& op) {
  const Shape& data = g.shape(op, 0);
  Shape shape = g.shape(op, 1);
  require(!shape.empty());
  const Index named = op.integer("batch_dims", 0) + shape.back();
  require(named >= 0 && named <= std::ssize(data));
  shape.pop_back();
  shape.insert(shape.end(), data.begin() + named, data.end());
  return {shape};
}

Shapes shapes::top_k(const Graph& g, const Op& op) {
  Shape shape = g.shape(op, 0);
  shape[resolve_axis(op.integer("axis", -1), shape.size())] = g.integers(op, "k", 1).value().at(0);
  return {shape, shape};
}

Shapes shapes::non_zero(const Graph& g, const Op& op) {
  if (!g.input(op, 0).constant()) return {};
  const Numbers numbers = g.input(op, 0).numbers();
  return {Shape{std::ssize(g.shape(op, 0)), std::ssize(numbers) - std::ranges::count(numbers, 0)}};
}

Shapes shapes::one_hot(const Graph& g, const Op& op) {
  Shape shape = g.shape(op, 0);
  shape.insert(shape.begin() + resolve_axis(op.integer("axis", -1), shape.size() + 1),
               g.integers(op, "depth", 1).value().at(0));
  return {shape};
}

Shapes shapes::grid_sample(const Graph& g, const Op& op) {
  const Shape& grid = g.shape(op, 1);
  require(grid.size() >= 2);
  Shape shape(grid.begin(), grid.end() - 1);
  shape.insert(shape.begin() + 1, g.shape(op, 0).at(1));
  return {shape};
}

Shapes shapes::roi_align(const Graph& g, const Op& op) {
  return {Shape{g.shape(op, 1).at(0), g.shape(op, 0).at(1), op.integer("output_height", 1),
                op.integer("output_width", 1)}};
}

// Its one attribute is `value`, or such as `value_int` or `value_floats`.
Shapes shapes::constant(const Graph& /*g*/, const Op& op) {
  require(op.attributes.size() == 1);
  const auto& [key, attribute] = *op.attributes.begin();
  if (key == "value") return {attribute.tensor.shape.value()};
  return {key.ends_with('s') ? Shape{std::ssize(attribute.numbers)} : Shape{}};
}

Shapes shapes::filled(const Graph& g, const Op& op) { return {g.integers(op, "shape", 0).value()}; }

Shapes shapes::range(const Graph& g, const Op& op) {
  const auto number = [&](const char* key, int i) { return g.setting(op, key, i).value().at(0); };
  const double steps = (number("limit", 1) - number("start", 0)) / number("delta", 2);
  return {Shape{std::max<Index>(to_index(std::ceil(steps)), 0)}};
}

Shapes shapes::shape(const Graph& g, const Op& op) {
  const Index rank = std::ssize(g.shape(op, 0));
  return {Shape{cut_axis(rank, op.integer("start", 0), op.integer("end", rank), 1).count}};
}

}  // namespace packsim::onnx_import
