#include "sim/formats/onnx/draft.h"

#include "models/ops/operation.h"

namespace packsim::onnx_import {
namespace {

Shape at_least_1d(const Shape& shape) { return shape.empty() ? Shape{1} : shape; }

}  // namespace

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
        (from.stated.quantization && graph_.values.at(from.leaf).numbers))
      return tensor(from, shape, Use::input);
    // All its readers must see the same generated values.
    if (!shared_.contains(from.leaf)) {
      set(keys, "input", tensor(from, shape, Use::input));
      Source& layer = shared_[from.leaf] = {.layer = append(op, from.leaf, keys), .stored = shape};
      layer.stated.quantization = from.stated.quantization;
    }
    if (shared_.at(from.leaf).stated.quantization != from.stated.quantization)
      return tensor(from, shape, Use::input);
    from = Source(shared_.at(from.leaf));
  }
  Node name = node_of(layers_[from.layer.value()].require("name").scalar);
  if (from.stored == shape) return name;
  if (element_count(from.stored) != element_count(shape)) throw Unsupported("on a ragged batch");
  set(keys, "input", name);
  const std::size_t layer = append(op, name.scalar + ".reshape", keys);
  return node_of(layers_[layer].require("name").scalar);
}

Node Draft::tensor(const Source& from, const Shape& shape, Use use) const {
  return leaf_tensor(graph_.values.at(from.leaf), from.stated, shape, use, quantised_);
}

Node Draft::weights(const std::string& value, const Shape& shape, bool transposed) const {
  const Source from = source(value);
  if (from.layer) throw Unsupported("with weights that are computed");
  return tensor(from, shape, transposed ? Use::weights_by_column : Use::weights);
}

Node Draft::bias(const std::string& name, Index filters, const Numbers& unit) const {
  const Source from = source(name);
  if (from.layer) throw Unsupported("with a bias that is computed");
  const Value& value = graph_.values.at(from.leaf);
  if (!quantised_ || !value.numbers) return node_of(true);
  return leaf_bias(value, from.stated, filters, unit);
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

Node* Draft::open_layer(const std::string& value, std::string_view key) {
  const Source from = source(value);
  if (!from.layer || !from.sole) return nullptr;
  Node& layer = layers_[*from.layer];
  const bool open = layer.find("output") == nullptr && has_key(layer.require("op").scalar, key);
  return open ? &layer : nullptr;
}

std::vector<Node> Draft::finish() && {
  for (std::size_t i = 0; i < layers_.size(); ++i) set_place(layers_[i], places_[i]);
  return std::move(layers_);
}

}  // namespace packsim::onnx_import
