#include "sim/formats/onnx/layer_list.h"

#include "models/ops/operation.h"

namespace packsim::onnx_import {
namespace {

bool has(const DraftLayer& layer, std::string_view key) { return layer.keys.find(key) != nullptr; }

bool is_one_of(const DraftLayer& layer, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, layer.op) > 0;
}

bool can_join(const DraftLayer& layer, const DraftLayer& before) {
  const Node* output = layer.keys.find("output");
  if (output != nullptr && output->require("type").scalar == "int16" && gives_only_bytes(before.op))
    return false;
  if (!has_key(before.op, "output") || has(before, "output") != (layer.joins == Joins::as_table))
    return false;
  return !has(layer, "activation") ||
         (has_key(before.op, "activation") && !has(before, "activation"));
}

// A table has only 16 bits, and a mean without an output has its input's.
Type widest_result(const DraftLayer& layer) {
  if (has(layer, "output") || !has_key(layer.op, "output") || gives_only_bytes(layer.op) ||
      is_one_of(layer, {"avgpool", "argmax", "argmin"}))
    return Type::int8;
  const Node* activation = layer.keys.find("activation");
  const bool table = activation != nullptr && !activation->scalar.starts_with("relu") &&
                     activation->scalar != "gelu";
  return table ? Type::int16 : Type::int32;
}

// A product's int32 is otherwise its plain sum.
bool needs_a_scale(const DraftLayer& layer) {
  const Node* weights = layer.keys.find("weights");
  const Node* scale = weights != nullptr ? weights->find("scale") : nullptr;
  return is_one_of(layer, {"conv", "conv_transpose", "linear", "matmul"}) &&
         (has(layer, "activation") || (scale != nullptr && scale->is_list()));
}

Type narrower(Type a, Type b) { return size_of(a) < size_of(b) ? a : b; }

}  // namespace

std::size_t LayerList::append(DraftLayer layer) {
  layer.keys.kind = Node::Kind::map;  // even if it has none
  layers_.push_back(std::move(layer));
  return layers_.size() - 1;
}

std::size_t LayerList::survivor(std::size_t layer) const {
  const auto joined = joined_.find(layer);
  return joined != joined_.end() ? joined->second : layer;
}

void LayerList::join_layers() {
  std::vector<int> readers(layers_.size());
  for (const std::size_t layer : kept_) ++readers[layer];
  for (const DraftLayer& layer : layers_) {
    for (const LayerInput& input : layer.inputs) {
      if (input.layer) ++readers[*input.layer];
    }
  }
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const DraftLayer& layer = layers_[i];
    if (layer.joins == Joins::never || !layer.inputs[0].layer ||
        readers[layer.inputs[0].layer.value()] != 1)
      continue;
    const std::size_t before = survivor(layer.inputs[0].layer.value());
    if (!can_join(layer, layers_[before])) continue;
    for (const Node& key : layer.keys.items) set(layers_[before].keys, key.key, key);
    joined_[i] = before;
  }
}

void LayerList::widen_results(bool quantised) {
  std::vector<Type> taken(layers_.size(), Type::int32);  // by all of a layer's readers
  for (const std::size_t layer : kept_)
    taken[survivor(layer)] = quantised ? Type::int32 : Type::int8;
  for (std::size_t i = layers_.size(); i-- > 0;) {
    DraftLayer& layer = layers_[i];
    if (joined_.contains(i)) continue;
    if (const Type type = narrower(taken[i], widest_result(layer));
        type == Type::int32 || (type == Type::int16 && quantised)) {
      Node output;
      set(output, "type", packsim::name_of(type));
      if (type == Type::int32 && needs_a_scale(layer)) set(output, "scale", "auto");
      set(layer.keys, "output", output);
    }
    const bool passes_on = !has(layer, "output") && layer.op != "host" &&
                           (!has_key(layer.op, "output") || layer.op == "avgpool");
    for (const LayerInput& input : layer.inputs) {
      if (!input.layer) continue;
      Type& of_input = taken[survivor(*input.layer)];
      of_input = narrower(of_input, input.widest);
      if (passes_on) of_input = narrower(of_input, taken[i]);
    }
  }
}

void LayerList::settle_names() {
  std::set<std::string> taken;
  std::map<std::string, int> copies;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    if (joined_.contains(i)) continue;
    DraftLayer& layer = layers_[i];
    const bool reads_a_layer = !layer.inputs.empty() && layer.inputs[0].layer;
    const std::string wanted =
        !layer.name.empty()
            ? layer.name
            : (reads_a_layer ? name_of(layer.inputs[0].layer.value()) + "." : "") + layer.op;
    layer.name = wanted;
    while (!taken.insert(layer.name).second)
      layer.name = fmt::format("{}#{}", wanted, ++copies[wanted] + 1);
  }
}

std::vector<Node> LayerList::nodes() const {
  std::vector<Node> all;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    if (joined_.contains(i)) continue;
    const DraftLayer& layer = layers_[i];
    std::vector<Node> inputs;
    for (const LayerInput& input : layer.inputs)
      inputs.push_back(input.layer ? node_of(name_of(*input.layer) + input.side_output)
                                   : input.tensor);
    // A function that is a layer of its own goes by its name.
    const Node* function = layer.op == "function" ? layer.keys.find("activation") : nullptr;
    const bool named = function != nullptr && function->is_scalar();
    Node& node = all.emplace_back();
    set(node, "name", layer.name);
    set(node, "op", named ? function->scalar : layer.op);
    set(node, "input", inputs.size() == 1 ? inputs[0] : node_of(inputs));
    for (const Node& key : layer.keys.items) {
      if (!named || &key != function) set(node, key.key, key);
    }
    set_place(node, layer.where);
  }
  return all;
}

}  // namespace packsim::onnx_import
