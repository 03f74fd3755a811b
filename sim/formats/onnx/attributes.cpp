#include "sim/formats/onnx/attributes.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "models/ops/transpose.h"

namespace packsim::onnx_import {
namespace {

template <class Enum, class Names>
Enum chosen(const std::string& word, const Names& names) {
  return static_cast<Enum>(std::ranges::find(names, word) - names.begin());
}

struct WindowAxis {
  Index input = 1;
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;
  Index after = 0;

  Index reach() const { return (kernel - 1) * dilation + 1; }
  void share_out(Index padding, bool more_after) {
    before = more_after ? padding / 2 : padding - padding / 2;
    after = padding - before;
  }
};

// Depth, rows and columns, with the padding as it is written.
std::array<WindowAxis, 3> window_axes(const Graph& graph, const Op& op) {
  const Shape& input = graph.shape(op, 0);
  as_maps(input);
  const std::size_t rank = input.size() - 2;
  Shape kernel = op.integers("kernel_shape");
  if (op.is({"Conv", "ConvTranspose"})) {
    require(graph.shape(op, 1).size() == input.size());
    kernel.assign(graph.shape(op, 1).begin() + 2, graph.shape(op, 1).end());
  }
  const Shape pads = op.integers("pads", Shape(2 * rank));
  require(kernel.size() == rank && pads.size() == 2 * rank);
  std::array<WindowAxis, 3> axes;
  for (std::size_t i = 0; i < rank; ++i) {
    const WindowAxis& a = axes[3 - rank + i] = {input[2 + i],
                                                kernel[i],
                                                op.integers("strides", Shape(rank, 1)).at(i),
                                                op.integers("dilations", Shape(rank, 1)).at(i),
                                                pads[i],
                                                pads[i + rank]};
    for (const Index size : {a.kernel, a.stride, a.dilation, a.before + 1, a.after + 1})
      require(size >= 1 && size <= kLongestAxis);
  }
  return axes;
}

Window window_along(const std::array<WindowAxis, 3>& axes) {
  const auto& [d, y, x] = axes;
  return {.kernel = {y.kernel, x.kernel},
          .stride = {y.stride, x.stride},
          .dilation = {y.dilation, x.dilation},
          .padding = {y.before, x.before, y.after, x.after},
          .depth = {d.kernel, d.stride, d.dilation, {d.before, d.after}}};
}

}  // namespace

void check_attributes(const Op& op, std::string_view known) {
  const std::string all = fmt::format(" {} ", known);
  for (const auto& [key, attribute] : op.attributes) {
    if (all.find(" " + key + " ") == std::string::npos)
      throw Unsupported(fmt::format("with the attribute '{}'", key));
  }
}

std::size_t data_inputs(const Op& op) {
  const bool has_settings = op.type.starts_with("Reduce") ||
                            op.is({"QuantizeLinear", "DequantizeLinear", "Clip", "Reshape",
                                   "Expand", "Tile", "Pad", "Resize", "Slice", "Gather", "Trilu"});
  return has_settings ? std::min<std::size_t>(op.inputs.size(), 1) : op.inputs.size();
}

std::optional<Quantization> quantization_of(const Graph& graph, const Op& op) {
  if (!op.is({"QuantizeLinear", "DequantizeLinear"}) || op.refusal || !graph.input(op, 0).shape)
    return std::nullopt;
  const Element element =
      op.type == "QuantizeLinear" ? graph.output(op).element : graph.input(op, 0).element;
  const auto is_one_number = [&](std::size_t i) {
    return !op.has_input(i) ||
           (graph.input(op, i).has_numbers() && graph.input(op, i).count() == 1);
  };
  if (!(is_byte(element) || has_16_bits(element)) || !is_one_number(1) || !is_one_number(2))
    return std::nullopt;
  const Type type = as_stored(element).type;
  const double scale = graph.input(op, 1).numbers().at(0);
  const double zero_point =
      (op.has_input(2) ? graph.input(op, 2).numbers().at(0) : 0) + as_stored(element).zero_point;
  if (!(scale >= 1e-30 && scale <= 1e30 && zero_point >= lowest(type) &&
        zero_point <= highest(type)))
    return std::nullopt;
  return Quantization{type, scale, static_cast<std::int32_t>(zero_point)};
}

bool has_several_scales(const Graph& graph, const Op& op) {
  return graph.input(op, 1).count() > 1 || (op.has_input(2) && graph.input(op, 2).count() > 1);
}

std::vector<AxisCut> cuts_of(const Graph& graph, const Op& op) {
  const Shape& input = graph.shape(op, 0);
  const Shape starts = graph.integers(op, "starts", 1).value();
  const Shape ends = graph.integers(op, "ends", 2).value();
  const std::optional<Shape> axes = graph.integers(op, "axes", 3);
  const Shape steps = graph.integers(op, "steps", 4).value_or(Shape(starts.size(), 1));
  std::vector<AxisCut> cuts;
  for (const Index size : input) cuts.push_back({.count = size});
  for (Index i = 0; i < std::ssize(starts); ++i) {
    require(steps.at(i) != 0);
    const std::size_t axis = resolve_axis(axes ? axes->at(i) : i, input.size());
    cuts[axis] = cut_axis(input[axis], starts[i], ends.at(i), steps[i]);
  }
  return cuts;
}

Shape permutation_of(const Op& op, std::size_t rank) {
  return Transpose{.axes = op.integers("perm")}.permutation(rank);
}

Shape inverse_of(const Shape& permutation) {
  Shape inverse(permutation.size());
  for (Index i = 0; i < std::ssize(permutation); ++i) inverse[permutation[i]] = i;
  return inverse;
}

Shape all_axes(std::size_t rank) {
  Shape axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Shape with_last(const std::vector<bool>& chosen) {
  Shape order;
  for (const bool last : {false, true}) {
    for (Index axis = 0; axis < std::ssize(chosen); ++axis) {
      if (chosen[axis] == last) order.push_back(axis);
    }
  }
  return order;
}

std::vector<bool> reduced_axes(const Graph& graph, const Op& op) {
  const std::size_t rank = graph.shape(op, 0).size();
  if (op.is({"ArgMax", "ArgMin"})) return named_axes({op.integer("axis", 0)}, rank);
  const Shape axes = graph.integers(op, "axes", 1).value_or(Shape{});
  return axes.empty() && !op.flag("noop_with_empty_axes") ? std::vector(rank, true)
                                                          : named_axes(axes, rank);
}

Pad pad_of(const Graph& graph, const Op& op) {
  const std::size_t rank = graph.shape(op, 0).size();
  const Shape given = graph.integers(op, "pads", 1).value();
  const Shape axes = graph.integers(op, "axes", 3).value_or(all_axes(rank));
  require(given.size() == 2 * axes.size());
  Pad pad{.pads = Shape(2 * rank),
          .mode = chosen<Pad::Mode>(op.word("mode", {"constant", "edge", "reflect", "wrap"}),
                                    Pad::kModes)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    pad.pads[resolve_axis(axes[i], rank)] = given[i];
    pad.pads[resolve_axis(axes[i], rank) + rank] = given[i + axes.size()];
  }
  if (const auto value = graph.setting(op, "value", 2); value && !value->empty())
    pad.value = value->at(0);
  return pad;
}

bool resize_mode_is_unsupported(const Op& op) {
  const auto is = [&](const char* key, const char* word) {
    return op.attributes.contains(key) && op.attributes.at(key).texts.at(0) == word;
  };
  return is("mode", "cubic") || is("coordinate_transformation_mode", "tf_crop_and_resize");
}

Resizing resized(const Graph& graph, const Op& op) {
  const Shape& input = graph.shape(op, 0);
  const Shape axes = op.integers("axes", all_axes(input.size()));
  const Numbers factors = graph.setting(op, "scales", 2).value_or(Numbers{});
  // Only an expansion gives both.
  const Shape sizes =
      factors.empty() ? graph.integers(op, "sizes", 3).value() : op.integers("sizes");
  require(std::max(factors.size(), sizes.size()) == axes.size() && element_count(input) > 0);
  Numbers own = factors;
  for (std::size_t i = own.size(); i < sizes.size(); ++i)
    own.push_back(to_real(sizes[i]) / to_real(input[resolve_axis(axes[i], input.size())]));
  const std::string policy =
      op.word("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  const bool one_factor = !sizes.empty() && policy != "stretch";
  if (one_factor)
    std::ranges::fill(
        own, double{policy == "not_larger" ? std::ranges::min(own) : std::ranges::max(own)});

  Resizing resizing{.sizes = input, .factors = Numbers(input.size(), 1)};
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = resolve_axis(axes[i], input.size());
    // Runtimes multiply in single precision.
    const double exact = as_element(Element::float32, own[i] * to_real(input[axis]));
    resizing.factors[axis] = own[i];
    resizing.sizes[axis] = sizes.empty() ? to_index(exact)
                           : one_factor  ? to_index(exact + 0.5)
                                         : sizes.at(i);
    require(own[i] > 0 && resizing.sizes[axis] >= 1);
  }
  return resizing;
}

Resizing resizing_of(const Graph& graph, const Op& op) {
  Resizing resizing = resized(graph, op);
  Resize& resize = resizing.op;
  resize.linear = op.word("mode", {"nearest", "linear"}) == "linear";
  resize.coordinates = chosen<Resize::Coordinates>(
      op.word("coordinate_transformation_mode",
              {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
               "asymmetric", "tf_half_pixel_for_nn"}),
      Resize::kCoordinateNames);
  resize.rounding = chosen<Resize::Rounding>(
      op.word("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}),
      Resize::kRoundingNames);
  for (std::size_t axis = 0; axis < resizing.sizes.size(); ++axis) {
    if (op.flag("antialias") && resizing.factors[axis] < 1) throw Unsupported("with antialias");
    const double longest =
        std::max({to_real(resizing.sizes[axis]), to_real(graph.shape(op, 0)[axis]),
                  to_real(resizing.sizes[axis]) / resizing.factors[axis]});
    if (resizing.changes(axis, graph.shape(op, 0)) && longest > to_real(Sampling::kLongestAxis))
      throw Unsupported("along an axis of over 2^18 elements");
  }
  return resizing;
}

Shape as_maps(const Shape& shape) {
  if (shape.size() > 5) throw Unsupported("in more than three dimensions");
  return shape.size() >= 4 ? shape : Shape{shape.at(0), shape.at(1), 1, shape.at(2)};
}

std::string auto_pad_of(const Op& op) {
  return op.word("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

Window window_of(const Graph& graph, const Op& op) {
  if (op.type.starts_with("Global")) return {.global = true};
  std::array<WindowAxis, 3> axes = window_axes(graph, op);
  const std::string mode = auto_pad_of(op);
  for (WindowAxis& a : axes) {
    if (mode == "VALID") a.before = a.after = 0;
    if (mode.starts_with("SAME"))
      a.share_out(
          std::max<Index>((ceil_div(a.input, a.stride) - 1) * a.stride + a.reach() - a.input, 0),
          mode == "SAME_UPPER");
  }
  Window window = window_along(axes);
  window.ceil = op.flag("ceil_mode");
  window.listed.three = graph.shape(op, 0).size() == 5;
  return window;
}

ConvTranspose conv_transpose_of(const Graph& graph, const Op& op) {
  const std::size_t rank = as_maps(graph.shape(op, 0)).size() == 4
                               ? graph.shape(op, 0).size() - 2
                               : throw Unsupported("in three dimensions");
  std::array<WindowAxis, 3> axes = window_axes(graph, op);
  const std::string mode = auto_pad_of(op);
  const Shape wanted = op.integers("output_shape");
  require(wanted.empty() || wanted.size() >= rank);
  ConvTranspose conv{.groups = op.integer("group", 1), .output_padding = {0, 0}};
  require(conv.groups >= 1 && conv.groups <= graph.shape(op, 0)[1] &&
          graph.shape(op, 1)[0] == graph.shape(op, 0)[1]);
  require(to_real(conv.groups) * to_real(graph.shape(op, 1)[1]) < 0x1p31);
  conv.filters = conv.groups * graph.shape(op, 1)[1];
  for (std::size_t i = 0; i < rank; ++i) {
    WindowAxis& a = axes[3 - rank + i];
    Index& added = conv.output_padding[2 - rank + i] =
        op.integers("output_padding", Shape(rank)).at(i);
    require(added >= 0 && added <= kLongestAxis && a.input <= kLongestAxis &&
            a.reach() <= kLongestAxis);
    if (mode == "VALID") a.before = a.after = 0;
    if (wanted.empty() && !mode.starts_with("SAME")) continue;
    const Index spare = (a.input - 1) * a.stride + a.reach() + added -
                        (wanted.empty() ? a.input * a.stride : wanted[wanted.size() - rank + i]);
    a.share_out(std::max<Index>(spare, 0), mode == "SAME_UPPER");
    // A stated shape may be larger than the products reach.
    if (!wanted.empty()) added += std::max<Index>(-spare, 0);
  }
  conv.window = window_along(axes);
  return conv;
}

}  // namespace packsim::onnx_import
