#include "sim/formats/onnx/layer_list.h"

#include "models/ops/operation.h"

namespace packsim::onnx_import {
namespace {

bool has(const DraftLayer& layer, std::string_view key) { return layer.keys.find(key) != nullptr; }

bool is_one_of(const DraftLayer& layer, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, layer.op) > 0;
}

bool can_join(const DraftLayer& layer, const DraftLayer& before) {
  if (!has_key(before.op, "output") || has(before, "output") != (layer.joins == Joins::as_table))
    return false;
  return !has(layer, "activation") ||
         (has_key(before.op, "activation") && !has(before, "activation"));
}

bool can_give_int32(const DraftLayer& layer) {
  if (has(layer, "output")) return false;
  const Node* activation = layer.keys.find("activation");
  if (is_one_of(layer, {"add", "sub", "mul", "div", "max", "min", "prelu", "reduce", "concat",
                        "rescale", "lstm", "gru"}))
    return activation == nullptr || activation->scalar.starts_with("relu");
  const Node* weights = layer.keys.find("weights");
  const Node* scale = weights != nullptr ? weights->find("scale") : nullptr;
  return is_one_of(layer, {"conv", "conv_transpose", "linear", "matmul"}) &&
         activation == nullptr && (scale == nullptr || !scale->is_list());
}

bool takes_int32_at(const DraftLayer& layer, std::size_t place) {
  if (layer.op == "div") return place == 0;
  if (layer.op == "reduce")
    return layer.keys.require("function").scalar != "l2" &&
           layer.keys.require("function").scalar != "sum_square";
  const auto derives = []<class Op>(const Op&) { return std::is_base_of_v<TakesWide, Op>; };
  return !has(layer, "reinterpret") && std::visit(derives, *find_layer_kind(layer.op));
}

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

void LayerList::widen_results() {
  std::vector<bool> wanted_in_8_bits(layers_.size());
  for (const std::size_t layer : kept_) wanted_in_8_bits[survivor(layer)] = true;
  for (std::size_t i = layers_.size(); i-- > 0;) {
    DraftLayer& layer = layers_[i];
    if (joined_.contains(i)) continue;
    if (!wanted_in_8_bits[i] && can_give_int32(layer)) {
      Node output;
      set(output, "type", "int32");
      set(layer.keys, "output", output);
    }
    for (std::size_t place = 0; place < layer.inputs.size(); ++place) {
      const bool passes_on =
          !has_key(layer.op, "output") && layer.op != "host" && wanted_in_8_bits[i];
      if (const auto& input = layer.inputs[place].layer;
          input && (passes_on || !takes_int32_at(layer, place)))
        wanted_in_8_bits[survivor(*input)] = true;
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
