#include "sim/document/compose.h"

#include <algorithm>

#include "sim/document/yaml.h"

namespace packsim {
namespace {

void take_from(Node& node, const std::string& role, const TensorSink& name_of) {
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    Node& item = node.items[i];
    if (item.tensor) {
      item = {.kind = Node::Kind::scalar, .scalar = name_of(role, *item.tensor), .key = item.key};
    } else {
      take_from(item, role + "." + (node.is_list() ? std::to_string(i) : item.key), name_of);
    }
  }
}

void anchor_paths(Node& node) {
  for (Node& item : node.items) anchor_paths(item);
  std::error_code error;
  if ((node.key == "file" || node.key == "from") && node.is_scalar() && node.where.source &&
      std::filesystem::is_regular_file(node.path(), error)) {
    node.scalar = std::filesystem::absolute(node.path()).lexically_normal().string();
  }
  if (node.scalar.starts_with('$')) node.scalar.insert(0, "$");
}

}  // namespace

void set_node(Node& map, std::string_view key, Node value) {
  map.kind = Node::Kind::map;
  set_key(value, key);
  const auto old = std::ranges::find(map.items, key, &Node::key);
  (old != map.items.end() ? *old : map.items.emplace_back()) = std::move(value);
}

void set_quantization(Node& map, const Quantization& quantization) {
  set(map, "type", name_of(quantization.type));
  set(map, "scale", quantization.scale);
  set(map, "zero_point", quantization.zero_point);
}

void set_file(Node& map, std::shared_ptr<const Tensor> tensor) {
  Node file = node_of("the tensor");
  file.tensor = std::move(tensor);
  set_node(map, "file", std::move(file));
}

void set_place(Node& node, const Where& where) {
  if (node.where.source) return;
  node.where = node.key_where = where;
  for (Node& item : node.items) set_place(item, where);
}

Node placed(Node document, const std::string& name) {
  set_place(document, {std::make_shared<std::string>(name)});
  return document;
}

void take_tensors(Node& layer, const TensorSink& name_of) {
  take_from(layer, std::string(layer.require("name").scalar), name_of);
}

std::string workload_text(Node document) {
  anchor_paths(document);
  return to_yaml(document);
}

}  // namespace packsim
