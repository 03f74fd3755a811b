#include "sim/formats/onnx/leaves.h"

#include <cmath>

#include "models/tensor/tensor.h"
#include "sim/document/compose.h"
#include "sim/formats/onnx/attributes.h"

namespace packsim::onnx_import {
namespace {

bool has_own_numbers(const Graph& graph, const Value& leaf) {
  return leaf.has_numbers() && (graph.keeps_values() || (!leaf.constant() && !leaf.maker));
}

// For a note: the name in the model, or that of the node that it was made for.
std::string label_of(const Graph& graph, const std::string& value) {
  return value.ends_with(')') ? value.substr(0, value.rfind(" (")) +
                                    (graph.values.at(value).constant() ? " (a constant)" : "")
                              : value;
}

Node file_tensor(const Numbers& stored, const Shape& shape, const Quantization& q) {
  Node node;
  set_file(node, rounded_tensor(stored, shape, q.type));
  set_quantization(node, q);
  return node;
}

// That gives the largest finite magnitude so many steps.
double symmetric_scale(const Numbers& numbers, double steps) {
  double largest = 0;
  for (const double number : numbers)
    largest = std::isfinite(number) ? std::max(largest, std::abs(number)) : largest;
  return std::clamp(largest > 0 ? largest / steps : 1, 1e-29, 1e29);
}

// A power of two, so that whole numbers stay exact.
double wide_scale(const Numbers& numbers) {
  return std::exp2(std::ceil(std::log2(symmetric_scale(numbers, 0x1p30))));
}

void quantise_all(Numbers& numbers, const Quantization& q) {
  for (double& number : numbers) number = std::nearbyint(number / q.scale) + q.zero_point;
}

// Floats as they are, and integers as they are stored. A float input is quantised as a workload's
// own would be, in double precision. Folding works in single, where a quotient next to a tie may
// fall on its other side.
Numbers numbers_of_leaf(const Graph& graph, const std::string& value) {
  const Op& maker = graph.maker(value);
  const std::optional<Quantization> q =
      maker.type == "QuantizeLinear" ? quantization_of(graph, maker) : std::nullopt;
  if (!q || graph.input(maker, 0).maker || graph.input(maker, 0).constant()) {
    const Value& leaf = graph.values.at(value);
    Numbers numbers = leaf.numbers();
    if (has_16_bits(leaf.element)) quantise_all(numbers, as_stored(leaf.element));
    return numbers;
  }
  Numbers numbers = graph.input(maker, 0).numbers();
  quantise_all(numbers, *q);
  return numbers;
}

// The finest scale of this type that holds the numbers, and whether it holds them exactly.
std::pair<Quantization, bool> fitted(const Numbers& numbers, Type type) {
  const double scale = symmetric_scale(numbers, highest(type));
  const auto is_exact = [&](double x) { return std::abs(std::remainder(x, scale)) < 1e-4 * scale; };
  return {{type, scale}, std::ranges::all_of(numbers, is_exact)};
}

// For floats that are known, but have no scale: 8 bits if those hold them, or else the widest.
Quantization fitted_meaning(Graph& graph, const std::string& value, const Numbers& numbers,
                            Type widest) {
  if (const auto [bytes, exact] = fitted(numbers, Type::int8); exact) return bytes;
  graph.guess(label_of(graph, value));
  return fitted(numbers, widest).first;
}

// From [K, filters] to `shape`, which is [filters, K].
Numbers by_rows(const Numbers& numbers, const Shape& shape) {
  Numbers rows(numbers.size());
  for (Index k = 0; k < shape[1]; ++k) {
    for (Index f = 0; f < shape[0]; ++f) rows[f * shape[1] + k] = numbers[k * shape[0] + f];
  }
  return rows;
}

// What a DequantizeLinear says of weights.
struct StatedScales {
  std::string stored;
  Quantization first;
  Numbers scales;  // one, or one for each filter; and so the zero points
  Numbers zero_points;
  Index filters = 1;
  Index run = 1;  // the neighbouring elements that are of one filter
};

// Nothing if the layer cannot take the integers as they are.
std::optional<StatedScales> stated_scales(const Graph& graph, const std::string& value,
                                          const WeightLayout& layout) {
  const Op& source = graph.maker(value);
  if (source.type != "DequantizeLinear" || source.flag("block_size")) return std::nullopt;
  const Element element = graph.input(source, 0).element;
  if (!is_byte(element) && !is_nibble(element)) return std::nullopt;
  StatedScales stated{.stored = source.inputs[0],
                      .scales = graph.setting(source, "scale", 1).value(),
                      .zero_points = graph.setting(source, "zero point", 2).value_or(Numbers{0})};
  const Type type = as_stored(element).type;
  const auto is_legal = [](double scale) { return scale >= 1e-30 && scale <= 1e30; };
  if (!std::ranges::all_of(stated.scales, is_legal)) return std::nullopt;
  stated.first = {type, stated.scales.at(0),
                  static_cast<std::int32_t>(std::clamp<Index>(to_index(stated.zero_points.at(0)),
                                                              lowest(type), highest(type)))};
  if (stated.scales.size() == 1 && stated.zero_points.size() == 1) return stated;
  const Shape& shape = graph.shape(value);
  const std::size_t axis = resolve_axis(source.integer("axis", 1), shape.size());
  if (axis != layout.filter_axis) return std::nullopt;
  stated.filters = shape[axis];
  stated.run = count_between(shape, axis + 1, shape.size());
  return stated;
}

// One zero point for all filters is cheaper, and allows Winograd and the RTL. So if there is room,
// each filter's own is moved into its values. Returns whether `q` then has the only one.
bool share_zero_point(Numbers& numbers, const StatedScales& stated, Quantization& q) {
  if (std::ranges::count(stated.zero_points, q.zero_point) == std::ssize(stated.zero_points))
    return true;
  Numbers centred = numbers;
  for (Index i = 0; i < std::ssize(centred); ++i)
    centred[i] -= for_filter(stated.zero_points, i / stated.run % stated.filters);
  const double low = std::min(std::ranges::min(centred), 0.0);
  const double high = std::max(std::ranges::max(centred), 0.0);
  if (high - low > 255) return false;
  q.zero_point = static_cast<std::int32_t>(lowest(q.type) - low);
  for (Index i = 0; i < std::ssize(centred); ++i) numbers[i] = centred[i] + q.zero_point;
  return true;
}

}  // namespace

Node input_tensor(Graph& graph, const std::string& value, const Shape& shape,
                  const std::optional<Quantization>& meaning, Type widest) {
  const Value& leaf = graph.values.at(value);
  Node node;
  if (!has_own_numbers(graph, leaf)) {
    set(node, "shape", shape);
    if (meaning) set_quantization(node, *meaning);
    return node;
  }
  Numbers numbers = meaning ? numbers_of_leaf(graph, value) : leaf.numbers();
  if (std::ssize(numbers) != element_count(shape) || numbers.empty())
    throw Unsupported("with given values on a ragged or empty tensor");
  if (!meaning && widest == Type::int32) {
    const double lsb = wide_scale(numbers);
    const auto is_lost = [&](double x) {
      return std::abs(std::remainder(x, lsb)) > std::max(std::abs(x) / 256, 1e-6);
    };
    if (std::ranges::any_of(numbers, [&](double x) { return !std::isfinite(x) || is_lost(x); }))
      graph.guess(label_of(graph, value));
    return wide_tensor(numbers, shape);
  }
  const Quantization q = meaning ? *meaning : fitted_meaning(graph, value, numbers, widest);
  if (!is_byte(leaf.element) && !(meaning && has_16_bits(leaf.element))) quantise_all(numbers, q);
  return file_tensor(numbers, shape, q);
}

Node weight_tensor(Graph& graph, const std::string& value, const WeightLayout& layout) {
  const std::optional<StatedScales> stated = stated_scales(graph, value, layout);
  const Value& leaf = graph.values.at(stated ? stated->stored : value);
  Quantization q = stated ? stated->first : Quantization{};
  if (const Op& source = graph.maker(value);
      source.type == "DequantizeLinear" && is_nibble(graph.input(source, 0).element))
    graph.note(
        "some 4-bit weights take a byte each: only those of a matrix, by filter or in "
        "blocks of a multiple of 32 channels, are packed");
  Node node;
  Numbers own_zero_points;
  if (has_own_numbers(graph, leaf)) {
    Numbers numbers = leaf.numbers();
    require(std::ssize(numbers) == element_count(layout.shape) && !numbers.empty());
    if (!stated) {
      q = fitted_meaning(graph, value, numbers, Type::int8);
      quantise_all(numbers, q);
    } else if (!share_zero_point(numbers, *stated, q)) {
      if (layout.groups != 1 || layout.filters_come_second())
        throw Unsupported("with zero points that are far apart");
      own_zero_points = stated->zero_points;
    }
    node =
        file_tensor(layout.transposed ? by_rows(numbers, layout.shape) : numbers, layout.shape, q);
  } else {
    set(node, "shape", layout.shape);
    if (stated) set_quantization(node, q);
  }
  if (!own_zero_points.empty()) set(node, "zero_point", own_zero_points);
  if (!stated || stated->scales.size() == 1) return node;
  Numbers scales;
  for (Index group = 0; group < layout.groups; ++group)
    scales.insert(scales.end(), stated->scales.begin(), stated->scales.end());
  set(node, "scale", scales);
  return node;
}

Node gain_tensor(Graph& graph, const std::string& value, Index count) {
  const WeightLayout layout{{count}};
  const Value& leaf = graph.values.at(value);
  if (!graph.keeps_values() || !leaf.has_numbers() || stated_scales(graph, value, layout) ||
      fitted(leaf.numbers(), Type::int8).second)
    return weight_tensor(graph, value, layout);
  Numbers numbers = leaf.numbers();
  require(std::ssize(numbers) == count);
  const std::optional<Quantization> stated = quantization_of(graph, graph.maker(value));
  const Quantization q = stated ? *stated : fitted_meaning(graph, value, numbers, Type::int16);
  quantise_all(numbers, q);
  return file_tensor(numbers, layout.shape, q);
}

Node shift_tensor(Graph& graph, const std::string& value, const Shape& shape) {
  const Value& leaf = graph.values.at(value);
  if (!graph.keeps_values() || !leaf.has_numbers()) return node_of(true);
  // Fine enough for any bias, and wide enough for one of 30,000.
  constexpr Quantization kUsual{Type::int32, 0x1p-16};
  Numbers numbers = leaf.numbers();
  require(std::ssize(numbers) == element_count(shape));
  if (wide_scale(numbers) > kUsual.scale) return wide_tensor(numbers, shape);
  quantise_all(numbers, kUsual);
  return file_tensor(numbers, shape, kUsual);
}

Node wide_tensor(const Numbers& numbers, const Shape& shape) {
  const Quantization q{Type::int32, wide_scale(numbers)};
  Numbers stored = numbers;
  for (double& number : stored) number /= q.scale;
  return file_tensor(stored, shape, q);
}

std::shared_ptr<const Tensor> rounded_tensor(const Numbers& numbers, const Shape& shape,
                                             Type type) {
  auto tensor = std::make_shared<Tensor>(shape, type);
  for (Index i = 0; i < tensor->size(); ++i)
    tensor->set(i, static_cast<std::int32_t>(std::clamp<Index>(to_index(std::nearbyint(numbers[i])),
                                                               lowest(type), highest(type))));
  return tensor;
}

}  // namespace packsim::onnx_import
