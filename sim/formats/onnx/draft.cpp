#include "sim/formats/onnx/draft.h"

#include <cmath>

namespace packsim::onnx_import {
namespace {

Shape at_least_1d(const Shape& shape) { return shape.empty() ? Shape{1} : shape; }

double symmetric_scale(const Numbers& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return std::clamp(largest > 0 ? largest / 127 : 1, 1e-30, 1e30);
}

std::int32_t clamped(double number, Type type) {
  return static_cast<std::int32_t>(
      std::clamp<Index>(to_index(std::nearbyint(number)), lowest(type), highest(type)));
}

// One zero point for all filters is cheaper, and allows Winograd and the RTL. So if there is room,
// each one's own is moved into its values.
bool share_zero_point(Numbers& stored, const Numbers& zero_points, Index run, Quantization& q) {
  Numbers centred = stored;
  for (Index i = 0; i < std::ssize(stored); ++i)
    centred[i] -= zero_points[i / run % std::ssize(zero_points)];
  const auto [low, high] = std::ranges::minmax(centred);
  if (std::max(high, 0.0) - std::min(low, 0.0) > 255) return false;
  q.zero_point = clamped(lowest(q.type) - std::min(low, 0.0), q.type);
  for (Index i = 0; i < std::ssize(stored); ++i) stored[i] = centred[i] + q.zero_point;
  return true;
}

}  // namespace

Type type_of(Element element) {
  if (element != Element::int8 && element != Element::uint8)
    throw Unsupported("on other integers than int8 and uint8");
  return element == Element::int8 ? Type::int8 : Type::uint8;
}

Draft::Draft(const Graph& graph, bool quantised) : graph_(graph), quantised_(quantised) {
  for (const Op& op : graph.ops) {
    for (const std::string& input : op.inputs) ++readers_[input];
  }
  for (const std::string& output : graph.outputs) ++readers_[output];
}

Source Draft::source(const std::string& value) const {
  const auto found = sources_.find(value);
  Source source = found != sources_.end() ? found->second : Source{.leaf = value};
  source.sole = source.sole && (!readers_.contains(value) || readers_.at(value) == 1);
  return source;
}

bool Draft::is_constant(const std::string& value) const {
  const Source found = source(value);
  return !found.layer && graph_.values.at(found.leaf).constant;
}

void Draft::alias(const Op& op, Source source) { sources_[op.outputs[0]] = std::move(source); }

void Draft::stand_in(const std::string& value) { sources_[value] = {.leaf = value}; }

Node Draft::operand(const Op& op, const std::string& value, const Shape& wanted) {
  const Shape shape = at_least_1d(wanted);
  Source from = source(value);
  Node keys;
  set(keys, "op", "reshape");
  set(keys, "shape", shape);
  if (!from.layer) {
    if (from.sole || is_constant(value) ||
        (from.quantization && graph_.values.at(from.leaf).numbers))
      return tensor(from, shape, false, false);
    // All its readers must see the same generated values.
    if (!shared_.contains(from.leaf)) {
      set(keys, "input", tensor(from, shape, false, false));
      shared_[from.leaf] = {
          .layer = append(op, from.leaf, keys), .stored = shape, .quantization = from.quantization};
    }
    if (shared_.at(from.leaf).quantization != from.quantization)
      return tensor(from, shape, false, false);
    from = Source(shared_.at(from.leaf));
  }
  Node name = node_of(layers_[from.layer.value()].require("name").scalar);
  if (from.stored == shape) return name;
  if (element_count(from.stored) != element_count(shape)) throw Unsupported("on a ragged batch");
  set(keys, "input", name);
  const std::size_t layer = append(op, name.scalar + ".reshape", keys);
  return node_of(layers_[layer].require("name").scalar);
}

Node Draft::tensor(const Source& from, const Shape& shape, bool transposed, bool by_filter) const {
  const Value& value = graph_.values.at(from.leaf);
  const bool real = value.element == Element::real || (!quantised_ && !value.numbers);
  Quantization q =
      from.quantization.value_or(Quantization{.type = real ? Type::int8 : type_of(value.element)});
  if (from.scales.size() > 1 && !(by_filter && from.axis == (transposed ? 1 : 0)))
    throw Unsupported("with scales along another axis than its filters");
  Node node;
  if (value.numbers && (quantised_ || !value.constant)) {
    Numbers numbers = value.numbers();
    if (std::ssize(numbers) != element_count(shape) || numbers.empty())
      throw Unsupported("with given values on a ragged or empty tensor");
    const Index run = transposed ? 1 : std::ssize(numbers) / shape[0];
    if (real && !from.quantization) q.scale = symmetric_scale(numbers);
    for (Index i = 0; i < std::ssize(numbers) && real; ++i) {
      const double scale = from.scales.size() > 1 ? from.scales.at(i / run % shape[0]) : q.scale;
      const double zero =
          from.zero_points.size() > 1 ? from.zero_points.at(i / run % shape[0]) : q.zero_point;
      numbers[i] = clamped(std::nearbyint(numbers[i] / scale) + zero, q.type);
    }
    const bool several =
        std::ranges::any_of(from.zero_points, [&](double zero) { return zero != q.zero_point; });
    const bool shared = !several || share_zero_point(numbers, from.zero_points, run, q);
    if (!shared && !by_filter) throw Unsupported("with several zero points for other than weights");
    auto stored = std::make_shared<Tensor>(shape, q.type);
    for (Index i = 0; i < stored->size(); ++i)
      stored->set(
          i, clamped(numbers[transposed ? i % shape[1] * shape[0] + i / shape[1] : i], q.type));
    set_file(node, stored);
    set_quantization(node, q);
    if (!shared) set(node, "zero_point", from.zero_points);
  } else {
    set(node, "shape", shape);
    if (from.quantization || !real) set_quantization(node, q);
  }
  if (from.scales.size() > 1) set(node, "scale", from.scales);
  return node;
}

Node Draft::weights(const std::string& value, const Shape& shape, bool transposed) const {
  const Source from = source(value);
  if (from.layer) throw Unsupported("with weights that are computed");
  return tensor(from, shape, transposed, true);
}

Node Draft::bias(const std::string& name, Index filters, const Numbers& unit) const {
  const Source from = source(name);
  if (from.layer) throw Unsupported("with a bias that is computed");
  const Value& value = graph_.values.at(from.leaf);
  if (!quantised_ || !value.numbers) return node_of(true);
  const Numbers numbers = value.numbers();
  const auto at = [](const Numbers& all, Index i) { return all.at(all.size() == 1 ? 0 : i); };
  auto stored = std::make_shared<Tensor>(Shape{filters}, Type::int32);
  for (Index f = 0; f < filters; ++f) {
    // Integers without a scale of their own are in the sums' steps already, and so are those whose
    // scale differs from that only by a float's rounding.
    double factor = value.element == Element::real ? 1 / at(unit, f) : 1;
    if (value.element != Element::real && !from.scales.empty())
      factor = at(from.scales, f) / at(unit, f);
    const double zero =
        value.element != Element::real && !from.zero_points.empty() ? at(from.zero_points, f) : 0;
    stored->set(f, clamped((at(numbers, f) - zero) * (std::abs(factor - 1) < 1e-6 ? 1 : factor),
                           Type::int32));
  }
  Node node;
  set_file(node, stored);
  return node;
}

std::size_t Draft::append(const Op& op, const std::string& name, const Node& keys) {
  std::string unique = name;
  while (unique.empty() || !names_.insert(unique).second)
    unique = fmt::format("{}#{}", name, ++copies_[name] + 1);
  Node layer;
  set(layer, "name", unique);
  layer.items.insert(layer.items.end(), keys.items.begin(), keys.items.end());
  layers_.push_back(std::move(layer));
  places_.push_back(graph_.where(op));
  return layers_.size() - 1;
}

Source& Draft::add(const Op& op, const Node& keys, const Shape& shape) {
  return sources_[op.outputs[0]] = {.layer = append(op, op.name, keys),
                                    .stored = at_least_1d(shape)};
}

Node* Draft::open_layer(const std::string& value, std::initializer_list<std::string_view> ops) {
  const Source from = source(value);
  if (!from.layer || !from.sole) return nullptr;
  Node& layer = layers_[*from.layer];
  return layer.find("output") == nullptr && std::ranges::count(ops, layer.require("op").scalar) > 0
             ? &layer
             : nullptr;
}

std::vector<Node> Draft::finish() && {
  for (std::size_t i = 0; i < layers_.size(); ++i) set_place(layers_[i], places_[i]);
  return std::move(layers_);
}

}  // namespace packsim::onnx_import
