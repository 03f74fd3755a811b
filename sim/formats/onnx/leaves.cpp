#include "sim/formats/onnx/leaves.h"

#include <cmath>

#include "sim/document/compose.h"

namespace packsim::onnx_import {
namespace {

// The one number that serves all filters, or else this filter's.
double for_filter(const Numbers& all, Index filter) { return all.at(all.size() == 1 ? 0 : filter); }

std::int32_t clamped(double number, Type type) {
  return static_cast<std::int32_t>(
      std::clamp<Index>(to_index(std::nearbyint(number)), lowest(type), highest(type)));
}

// Numbers in the order that they are stored in, [filters, ...].
struct ByFilter {
  Numbers numbers;
  Index each;  // elements of one filter

  Index size() const { return std::ssize(numbers); }
  Index filter_of(Index i) const { return i / each; }
};

ByFilter in_stored_order(const Numbers& given, const Shape& shape, Use use) {
  if (std::ssize(given) != element_count(shape) || given.empty())
    throw Unsupported("with given values on a ragged or empty tensor");
  ByFilter stored{given, std::ssize(given) / shape[0]};
  if (use != Use::weights_by_column) return stored;
  for (Index i = 0; i < stored.size(); ++i)
    stored.numbers[i] = given[i % stored.each * shape[0] + stored.filter_of(i)];
  return stored;
}

// That makes the largest magnitude 127.
double symmetric_scale(const Numbers& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return std::clamp(largest > 0 ? largest / 127 : 1, 1e-30, 1e30);
}

// As QuantizeLinear does.
void quantise_reals(ByFilter& values, const StatedScales& stated, const Quantization& q) {
  for (Index i = 0; i < values.size(); ++i) {
    const Index filter = values.filter_of(i);
    const double scale = stated.scales.size() > 1 ? stated.scales.at(filter) : q.scale;
    const double zero =
        stated.zero_points.size() > 1 ? stated.zero_points.at(filter) : q.zero_point;
    values.numbers[i] = clamped(std::nearbyint(values.numbers[i] / scale) + zero, q.type);
  }
}

// One zero point for all filters is cheaper, and allows Winograd and the RTL. So if there is room,
// each filter's own is moved into its values. Returns whether `q` then has the only one.
bool share_zero_point(ByFilter& values, const Numbers& zero_points, Quantization& q) {
  if (std::ranges::count(zero_points, q.zero_point) == std::ssize(zero_points)) return true;
  Numbers centred = values.numbers;
  for (Index i = 0; i < values.size(); ++i)
    centred[i] -= for_filter(zero_points, values.filter_of(i));
  const double low = std::min(std::ranges::min(centred), 0.0);
  const double high = std::max(std::ranges::max(centred), 0.0);
  if (high - low > 255) return false;
  q.zero_point = clamped(lowest(q.type) - low, q.type);
  for (Index i = 0; i < values.size(); ++i) values.numbers[i] = centred[i] + q.zero_point;
  return true;
}

Node tensor_with_values(const Value& leaf, const StatedScales& stated, const Shape& shape, Use use,
                        Quantization q) {
  ByFilter values = in_stored_order(leaf.numbers(), shape, use);
  if (leaf.element == Element::real) {
    if (!stated.quantization) q.scale = symmetric_scale(values.numbers);
    quantise_reals(values, stated, q);
  }
  const bool one_zero_point = share_zero_point(values, stated.zero_points, q);
  if (!one_zero_point && use == Use::input)
    throw Unsupported("with several zero points for other than weights");
  auto stored = std::make_shared<Tensor>(shape, q.type);
  for (Index i = 0; i < values.size(); ++i) stored->set(i, clamped(values.numbers[i], q.type));
  Node node;
  set_file(node, stored);
  set_quantization(node, q);
  if (!one_zero_point) set(node, "zero_point", stated.zero_points);
  return node;
}

}  // namespace

Type type_of(Element element) {
  if (element != Element::int8 && element != Element::uint8)
    throw Unsupported("on other integers than int8 and uint8");
  return element == Element::int8 ? Type::int8 : Type::uint8;
}

Node leaf_tensor(const Value& leaf, const StatedScales& stated, const Shape& shape, Use use,
                 bool quantised_model) {
  // In a float model, a generated input of any type stands for real values.
  const bool real = leaf.element == Element::real || (!quantised_model && !leaf.numbers);
  const Quantization q =
      stated.quantization.value_or(Quantization{.type = real ? Type::int8 : type_of(leaf.element)});
  const bool scale_by_filter = stated.scales.size() > 1;
  const std::size_t filter_axis = use == Use::weights_by_column ? 1 : 0;
  if (scale_by_filter && (use == Use::input || stated.axis != filter_axis))
    throw Unsupported("with scales along another axis than its filters");

  Node node;
  if (leaf.numbers && (quantised_model || !leaf.constant)) {
    node = tensor_with_values(leaf, stated, shape, use, q);
  } else {
    set(node, "shape", shape);
    if (stated.quantization || !real) set_quantization(node, q);
  }
  if (scale_by_filter) set(node, "scale", stated.scales);
  return node;
}

Node leaf_bias(const Value& leaf, const StatedScales& stated, Index filters, const Numbers& unit) {
  const Numbers numbers = leaf.numbers();
  const bool real = leaf.element == Element::real;
  auto stored = std::make_shared<Tensor>(Shape{filters}, Type::int32);
  for (Index f = 0; f < filters; ++f) {
    // Integers without a scale of their own are in the sums' LSBs already, and so are those whose
    // scale differs from that only by a float's rounding.
    double factor = real ? 1 / for_filter(unit, f) : 1;
    if (!real && !stated.scales.empty())
      factor = for_filter(stated.scales, f) / for_filter(unit, f);
    if (std::abs(factor - 1) < 1e-6) factor = 1;
    const double zero = real || stated.zero_points.empty() ? 0 : for_filter(stated.zero_points, f);
    stored->set(f, clamped((for_filter(numbers, f) - zero) * factor, Type::int32));
  }
  Node node;
  set_file(node, stored);
  return node;
}

}  // namespace packsim::onnx_import
