#include "sim/formats/onnx/bias.h"

#include <cmath>

#include "sim/document/compose.h"

namespace packsim::onnx_import {
namespace {

Index filter_count(const WeightLayout& layout) {
  return layout.filters_come_second() ? layout.shape[1] * layout.groups : layout.shape[0];
}

Index filter_of(Index element, const WeightLayout& layout) {
  const Shape& shape = layout.shape;
  const Index first = element / count_between(shape, 1, shape.size());
  if (!layout.filters_come_second()) return first;
  return first / (shape[0] / layout.groups) * shape[1] +
         element / count_between(shape, 2, shape.size()) % shape[1];
}

Numbers of_each_filter(const Node& weights, std::string_view key, Index filters) {
  const Node* node = weights.find(key);
  Numbers all(filters);
  for (Index f = 0; f < filters && node != nullptr; ++f)
    all[f] = (node->is_list() ? node->items.at(f) : *node).number(-1e30, 1e30);
  return all;
}

// A float cannot hold every int32, so a quantised bias is taken from its integers.
Numbers in_units(const Graph& graph, const std::string& value, const Numbers& units) {
  const Op& source = graph.maker(value);
  const bool quantised = source.type == "DequantizeLinear" && !source.flag("block_size");
  const Numbers stored = graph.values.at(quantised ? source.inputs[0] : value).numbers();
  const Numbers scales = quantised ? graph.input(source, 1).numbers() : Numbers{1};
  const Numbers zero_points =
      quantised && source.has_input(2) ? graph.input(source, 2).numbers() : Numbers{0};
  Numbers all(units.size());
  for (Index f = 0; f < std::ssize(all); ++f) {
    const double factor = for_filter(scales, f) / units[f];
    all[f] = (for_filter(stored, f) - for_filter(zero_points, f)) *
             (std::abs(factor - 1) < 1e-6 ? 1 : factor);
  }
  return all;
}

// A filter that training has switched off has tiny weights, and so quantisers give it a bias at the
// edge of int32, where its sums would wrap round. Its scale is doubled until they cannot. Beside
// such a bias, the weights' lost bits are a small part of an output step.
void make_room(Numbers& bias, Node& weights, const WeightLayout& layout) {
  constexpr double kHalfOfInt32 = 0x1p30;
  const auto is_large = [](double lsbs) { return std::abs(lsbs) > kHalfOfInt32; };
  if (std::ranges::none_of(bias, is_large)) return;
  const Index filters = std::ssize(bias);
  const auto stored = std::make_shared<Tensor>(*weights.require("file").tensor);
  const Numbers zero_points = of_each_filter(weights, "zero_point", filters);
  Numbers largest_sums(filters);
  for (Index i = 0; i < stored->size(); ++i) {
    const Index f = filter_of(i, layout);
    largest_sums[f] += 255 * std::abs(stored->at(i) - zero_points[f]);
  }
  Numbers scales = of_each_filter(weights, "scale", filters);
  Numbers factors(filters, 1);
  for (Index f = 0; f < filters; ++f) {
    if (!is_large(bias[f]) || std::abs(bias[f]) + largest_sums[f] <= INT32_MAX) continue;
    const double factor = std::exp2(std::ceil(std::log2(std::abs(bias[f]) / kHalfOfInt32)));
    if (!(factor * scales[f] < 1e29)) continue;
    factors[f] = factor;
    bias[f] /= factor;
    scales[f] *= factor;
  }
  if (factors == Numbers(filters, 1)) return;
  for (Index i = 0; i < stored->size(); ++i) {
    const Index f = filter_of(i, layout);
    const double steps = std::nearbyint((stored->at(i) - zero_points[f]) / factors[f]);
    stored->set(i, static_cast<std::int32_t>(steps + zero_points[f]));
  }
  set_file(weights, stored);
  set(weights, "scale", scales);
}

}  // namespace

Node bias_tensor(Graph& graph, const Op& product, std::optional<double> input_scale, Node& weights,
                 const WeightLayout& layout) {
  const std::string& value = product.inputs.at(2);
  if (!graph.keeps_values() || !graph.values.at(value).has_numbers()) return node_of(true);
  const Index filters = filter_count(layout);
  if (!input_scale || weights.find("scale") == nullptr) {
    Node bias = wide_tensor(in_units(graph, value, Numbers(filters, 1)), {filters});
    set(bias, "convert", true);
    return bias;
  }
  Numbers units = of_each_filter(weights, "scale", filters);
  for (double& unit : units) unit *= *input_scale;
  Numbers lsbs = in_units(graph, value, units);
  if (weights.find("file") != nullptr && weights.find("groups") == nullptr)
    make_room(lsbs, weights, layout);
  if (!std::ranges::all_of(lsbs, [](double bias) { return std::abs(bias) <= INT32_MAX; }))
    graph.departs(product, "its bias is too large for the scale of its sums");
  Node bias;
  set_file(bias, rounded_tensor(lsbs, {filters}, Type::int32));
  return bias;
}

}  // namespace packsim::onnx_import
