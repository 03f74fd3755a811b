#include "sim/formats/workload/snapshot.h"

#include <map>

#include "models/operand/groups.h"
#include "models/operand/values.h"

namespace packsim {
namespace {

Node tensor_node(const Operand& operand) {
  Node node;
  set_file(node, values_of(operand));
  set_quantization(node, operand.quantization);
  if (!operand.filter_scales.empty()) set(node, "scale", operand.filter_scales);
  if (!operand.filter_zero_points.empty()) set(node, "zero_point", operand.filter_zero_points);
  if (operand.groups) {
    const WeightGroups values = group_values(operand);
    Node multipliers;
    Node zero_points;
    Node groups;
    set_file(multipliers, values.multipliers);
    set_file(zero_points, values.zero_points);
    set(groups, "size", values.size);
    set(groups, "multipliers", multipliers);
    set(groups, "zero_points", zero_points);
    set(node, "type", "int4");
    set(node, "groups", groups);
  }
  if (operand.scale_is_implied)
    std::erase_if(node.items, [](const Node& key) { return key.key == "scale"; });
  return node;
}

Node output_node(const Operand& output) {
  Node node;
  set(node, "type", name_of(output.quantization.type));
  if (size_of(output.quantization.type) <= 2) set_quantization(node, output.quantization);
  if (output.is(Type::int32) && !output.scale_is_implied)
    set(node, "scale", output.quantization.scale);
  return node;
}

// What one key of a layer came to, by the type of the key. Nothing where its text says it all.
class SettledValue {
 public:
  using Value = std::optional<Node>;

  SettledValue(const Workload& workload, const Layer& layer)
      : workload_(workload), layer_(layer), last_(workload.steps_of(layer).back()) {}

  Value operator()(const key::Weights& /*k*/) const { return tensor(last_.weights); }
  Value operator()(const key::Bias& /*k*/) const { return tensor(last_.bias); }
  Value operator()(const key::Output& /*k*/) const { return output_node(workload_.output(last_)); }
  Value operator()(const key::IndexOutput& /*k*/) const {
    Node node;
    set(node, "type", name_of(workload_.output(last_).quantization.type));
    return node;
  }

  Value operator()(const key::PartWeights& k) const {
    return by_part(k.parts, [&](const Step& step) { return tensor(step.weights); });
  }
  Value operator()(const key::PartBias& k) const {
    return by_part(k.parts, [&](const Step& step) { return tensor(step.bias); });
  }
  Value operator()(const key::PartCaches& k) const {
    return by_part(k.parts, [&](const Step& step) { return tensor(step.inputs.at(0)); });
  }
  Value operator()(const key::PartOutputs& k) const {
    return by_part(k.parts, [&](const Step& step) { return output_node(workload_.output(step)); });
  }

  template <class Key>
  Value operator()(const Key& /*k*/) const {
    static_assert(
        kIsOneOf<Key, key::Whole, key::Wholes, key::Real, key::Reals, key::Function, key::Flag,
                 key::Choice, key::Pair, key::PoolKernel, key::Padding, key::ProductSizes,
                 key::Lengths, key::Algorithm, key::Pins, key::TechniqueFlags>,
        "say whether a key of this type leaves anything to the seed or to a file");
    return std::nullopt;
  }

 private:
  template <class T, class... All>
  static constexpr bool kIsOneOf = (std::is_same_v<T, All> || ...);

  Value tensor(std::optional<OperandId> id) const {
    return id ? Value(tensor_node(workload_.operands[*id])) : std::nullopt;
  }

  // The step of a part is named "ffn1", or in copy 3 of several, "3/ffn1".
  Value by_part(std::span<const std::string_view> parts,
                const std::function<Value(const Step&)>& value_of) const {
    std::vector<Node> copies;
    for (const Step& step : workload_.steps_of(layer_)) {
      const std::size_t slash = step.name.find('/');
      const std::string part = step.name.substr(slash + 1);
      if (std::ranges::count(parts, part) == 0) continue;
      const std::size_t copy = slash == std::string::npos ? 0 : std::stoul(step.name);
      copies.resize(std::max(copies.size(), copy + 1), Node{.kind = Node::Kind::map});
      if (const Value value = value_of(step)) set(copies[copy], part, *value);
    }
    return copies.size() == 1 ? copies[0] : node_of(copies);
  }

  const Workload& workload_;
  const Layer& layer_;
  const Step& last_;
};

// `names` has the layer that gives each operand.
Node settled_layer(const Workload& workload, const Layer& layer, const Node& written,
                   const std::map<OperandId, std::string>& names) {
  Node keys;
  set(keys, "name", layer.name);
  for (const Node& key : written.items) set(keys, key.key, key);

  std::vector<Node> inputs;
  for (const OperandId id : layer.inputs) {
    const Operand& input = workload.operands[id];
    inputs.push_back(input.computed() ? node_of(names.at(id)) : tensor_node(input));
  }
  if (has_key(layer.op, "input"))
    set(keys, "input", inputs.size() == 1 ? inputs[0] : node_of(inputs));

  LayerKind kind = *find_layer_kind(layer.op);
  StepSettings settings;
  for (const LayerKey& key : keys_of(kind, settings)) {
    if (const auto whole = layer.parameters.find(std::string(key.name));
        whole != layer.parameters.end()) {
      set(keys, key.name, tensor_node(workload.operands[whole->second]));
      continue;
    }
    if (const auto lengths = layer.lengths.find(std::string(key.name));
        lengths != layer.lengths.end())
      set(keys, key.name, lengths->second);
    if (key.name == "reinterpret") continue;  // it leaves nothing to chance
    // Where each part has its output, the last of those is the layer's.
    if (key.name == "output" && has_key(layer.op, "outputs")) continue;
    if (const auto value = std::visit(SettledValue(workload, layer), key.value))
      set(keys, key.name, *value);
  }
  return keys;
}

}  // namespace

Node snapshot_of(const Node& document, const Workload& workload, const TensorSink& name_of) {
  std::map<OperandId, std::string> names;
  std::vector<Node> layers;
  for (const Layer& layer : workload.layers) {
    const Node& written = document.require("layers").items[layers.size()];
    take_tensors(layers.emplace_back(settled_layer(workload, layer, written, names)), name_of);
    names[workload.steps_of(layer).back().output] = layer.name;
    for (const OperandId id : layer.side_outputs) names[id] = workload.operands[id].name;
  }
  Node result = document;
  set(result, "version", 1);
  set(result, "name", workload.name);
  set(result, "layers", layers);
  // What was generated or guessed is now written out, but is no more the user's for that.
  if (const Fidelity fidelity = fidelity_of(workload); fidelity != Fidelity::given)
    set(result, "values", packsim::name_of(fidelity));
  if (const std::vector<std::string> guessed = guessed_scales_of(workload); !guessed.empty())
    set(result, "guessed_scales", guessed);
  return result;
}

}  // namespace packsim
