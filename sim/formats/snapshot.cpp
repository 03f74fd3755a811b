#include "sim/formats/snapshot.h"

#include <map>

#include "models/workload/values.h"

namespace packsim {
namespace {

class Snapshot {
 public:
  explicit Snapshot(const Workload& workload) : workload_(workload) {
    for (const Layer& layer : workload.layers)
      names_[workload.steps[layer.end_step - 1].output] = layer.name;
  }

  void fix(const Layer& layer, Node& keys) const {
    std::vector<const Step*> steps;
    std::map<OperandId, OperandId> unpadded;
    for (const Step& step :
         std::span(workload_.steps).subspan(layer.first_step, layer.end_step - layer.first_step)) {
      if (is_any<Pad>(step.op)) unpadded[step.output] = step.inputs[0];
      if (!is_any<Offsets, Pad, Unpad>(step.op)) steps.push_back(&step);
    }
    const Step& first = *steps[0];
    std::vector<Node> inputs;
    for (OperandId id : first.inputs) {
      if (unpadded.contains(id)) id = unpadded.at(id);
      inputs.push_back(workload_.operands[id].computed() ? node_of(names_.at(id)) : tensor(id));
    }
    if (!inputs.empty()) set(keys, "input", inputs.size() == 1 ? inputs[0] : node_of(inputs));
    if (const auto& batch = first.sequences) {
      Shape lengths;
      for (Index s = 0; s < batch->sequences(); ++s) lengths.push_back(batch->length(s));
      set(keys, "lengths", lengths);
    }
    if (layer.op == "encoder") return fix_parts(steps, keys);
    if (first.weights) set(keys, "weights", tensor(*first.weights));
    if (first.bias) set(keys, "bias", bias(first));
    if (!is_any<Pool, Flatten, Reshape, Transpose>(first.op)) set(keys, "output", output(first));
  }

 private:
  Node tensor(OperandId id) const {
    const Operand& operand = workload_.operands[id];
    Node node;
    set_file(node, values_of(operand));
    set_quantization(node, operand.quantization);
    if (!operand.filter_scales.empty()) set(node, "scale", operand.filter_scales);
    if (!operand.filter_zero_points.empty()) set(node, "zero_point", operand.filter_zero_points);
    return node;
  }

  // A product's has the scale of its sums, which may differ by filter.
  Node bias(const Step& step) const {
    Node node = tensor(step.bias.value());
    if (!is_any<LayerNorm>(step.op))
      std::erase_if(node.items, [](const Node& key) { return key.key == "scale"; });
    return node;
  }

  Node output(const Step& step) const {
    const Quantization& q = workload_.output(step).quantization;
    Node node;
    set(node, "type", name_of(q.type));
    if (size_of(q.type) == 1) set_quantization(node, q);
    return node;
  }

  void fix_parts(const std::vector<const Step*>& steps, Node& keys) const {
    const Node empty{.kind = Node::Kind::map};
    std::map<std::string, std::vector<Node>> copies;
    for (const Step* step : steps) {
      const std::size_t slash = step->name.find('/');
      const std::size_t copy = slash == std::string::npos ? 0 : std::stoul(step->name);
      const std::string part = step->name.substr(slash + 1);
      for (const char* key : {"weights", "bias", "outputs"}) copies[key].resize(copy + 1, empty);
      if (step->weights) set(copies["weights"][copy], part, tensor(*step->weights));
      if (step->bias) set(copies["bias"][copy], part, bias(*step));
      set(copies["outputs"][copy], part, output(*step));
    }
    for (const auto& [key, all] : copies) set(keys, key, all.size() == 1 ? all[0] : node_of(all));
  }

  const Workload& workload_;
  std::map<OperandId, std::string> names_;
};

}  // namespace

Node snapshot_of(const Node& document, const Workload& whole, const Workload& workload,
                 const TensorSink& name_of) {
  std::map<std::string, const Node*> written;
  for (std::size_t i = 0; i < whole.layers.size(); ++i)
    written[whole.layers[i].name] = &document.require("layers").items[i];
  const Snapshot snapshot(workload);
  std::vector<Node> layers;
  for (const Layer& layer : workload.layers) {
    Node& keys = layers.emplace_back();
    set(keys, "name", layer.name);
    for (const Node& key : written.at(layer.name)->items) set(keys, key.key, key);
    snapshot.fix(layer, keys);
    take_tensors(keys, name_of);
  }
  Node result = document;
  set(result, "version", 1);
  set(result, "name", workload.name);
  set(result, "layers", layers);
  return result;
}

}  // namespace packsim
