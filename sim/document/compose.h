// Makes documents in memory, for the importers and for what packsim writes back out.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "models/tensor/tensor.h"
#include "sim/document/node.h"

namespace packsim {

// Numbers are written so that they read back exactly.
template <class T>
Node node_of(const T& value) {
  if constexpr (std::is_same_v<T, Node>) {
    return value;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string_view>) {
    return {.kind = Node::Kind::scalar, .scalar = fmt::format("{}", value)};
  } else {
    Node list{.kind = Node::Kind::list};
    for (const auto& item : value) list.items.push_back(node_of(item));
    return list;
  }
}

// Makes `map` a map, and adds or replaces the key.
void set_node(Node& map, std::string_view key, Node value);
template <class T>
void set(Node& map, std::string_view key, const T& value) {
  set_node(map, key, node_of(value));
}
void set_quantization(Node& map, const Quantization& quantization);
// A tensor's `file`, whose contents stay in memory until `take_tensors`.
void set_file(Node& map, std::shared_ptr<const Tensor> tensor);
// For the messages about the node, and about all in it that has no place yet.
void set_place(Node& node, const Where& where);
// The same for a whole document, which messages then call by this name.
Node placed(Node document, const std::string& name);

// Gets a role such as "conv1.weights" and the tensor, and returns the name of its file.
using TensorSink = std::function<std::string(const std::string& role, const Tensor&)>;
// Hands over the tensors that a named layer holds in memory, and names their files instead.
void take_tensors(Node& layer, const TensorSink& name_of);
// Of a resolved workload, so that it reads the same wherever it is saved.
std::string workload_text(Node document);

}  // namespace packsim
