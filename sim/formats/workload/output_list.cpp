#include "sim/formats/workload/output_list.h"

#include <fmt/format.h>

#include <map>

#include "models/tensor/errors.h"
#include "models/tensor/limits.h"
#include "models/workload/result_scales.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"

namespace packsim {
namespace {

class OutputReader {
 public:
  explicit OutputReader(const Workload& workload) : workload_(workload) {
    for (std::size_t i = 0; i < workload.layers.size(); ++i) layers_[workload.layers[i].name] = i;
  }

  Output read(const Node& entry) {
    if (!entry.is_map() && !entry.is_scalar())
      entry.fail("an output must be a layer's name, or a map such as {name: y, layer: fc}");
    Output output = entry.is_map() ? read_map(entry) : whole_layer(entry);
    if (const auto [twin, fresh] = lines_.emplace(output.name, entry.where.line); !fresh) {
      entry.fail(fmt::format("an output on line {} is already named '{}'; choose another name",
                             twin->second, output.name));
    }
    output.origin = fmt::format("{}: output '{}'", entry.where.text(), output.name);
    return output;
  }

 private:
  Output whole_layer(const Node& name) const {
    if (const auto found = layers_.find(name.text()); found != layers_.end())
      return output_of_layer(workload_, found->second);
    std::vector<std::string_view> names;
    names.reserve(workload_.layers.size());
    for (const Layer& layer : workload_.layers) names.emplace_back(layer.name);
    name.fail(fmt::format("no layer is named '{}'; {}", name.text(), suggest(name.text(), names)));
  }

  Output read_map(const Node& entry) const {
    entry.allow({"name", "layer", "shape", "type", "host"});
    if (const Node* host = entry.find("host"); host != nullptr && host->boolean())
      return read_host_output(entry);
    const Node* name = entry.find("name");
    const bool by_name = name != nullptr && entry.find("layer") == nullptr;
    Output output = whole_layer(by_name ? *name : entry.require("layer"));
    const Layer& layer = workload_.layers[output.layer.value()];
    if (name != nullptr) output.name = name->text();
    if (const Node* shape = entry.find("shape")) output.shape = read_own_shape(*shape, layer);
    if (const Node* type = entry.find("type")) output.type = read_own_type(*type, layer);
    return output;
  }

  static Output read_host_output(const Node& entry) {
    for (const Node& item : entry.items) {
      if (item.key == "name" || item.key == "host") continue;
      item.key_where.fail(
          fmt::format("an output of the host has only a name; remove '{}', or 'host'", item.key));
    }
    return {.name = entry.require("name").text()};
  }

  Shape read_own_shape(const Node& node, const Layer& layer) const {
    Shape shape = node.integers(1, kLongestAxis);
    try {
      check_size(shape, node.key);
    } catch (const KeyError& error) {
      node.fail(error.what());
    }
    const Shape& found = workload_.output(layer).shape;
    if (element_count(shape) != element_count(found)) {
      node.fail(fmt::format("{} has {} elements, but layer '{}' gives {}, which has {}; correct it",
                            to_text(shape), element_count(shape), layer.name, to_text(found),
                            element_count(found)));
    }
    return shape;
  }

  OutputType read_own_type(const Node& node, const Layer& layer) const {
    const auto type = static_cast<OutputType>(node.choice(kOutputTypeNames));
    if (is_dequantised(type) && !result_scales(workload_, layer)) {
      node.fail(
          fmt::format("the sums of layer '{}' have a scale for each filter, and cannot be "
                      "dequantised; use int32",
                      layer.name));
    }
    if (type == OutputType::uint16 && !workload_.output(layer).is(Type::int16))
      node.fail(
          fmt::format("only int16 can be saved as uint16, and layer '{}' is none", layer.name));
    return type;
  }

  const Workload& workload_;
  std::map<std::string_view, std::size_t> layers_;
  std::map<std::string, int> lines_;  // by the output's name
};

}  // namespace

std::vector<Output> read_output_list(const Node& list, const Workload& workload) {
  if (!list.is_list() || list.items.empty())
    list.expected("a list of one or more outputs, such as [conv1, fc]");
  OutputReader reader(workload);
  std::vector<Output> outputs;
  outputs.reserve(list.items.size());
  for (const Node& entry : list.items) outputs.push_back(reader.read(entry));
  return outputs;
}

Node output_list_of(const Workload& workload) {
  std::vector<Node> entries;
  for (const Output& output : workload.outputs) {
    Node& entry = entries.emplace_back();
    set(entry, "name", output.name);
    if (!output.layer) {
      set(entry, "host", true);
      continue;
    }
    set(entry, "layer", workload.layers[*output.layer].name);
    set(entry, "shape", output.shape);
    if (output.type) set(entry, "type", name_of(*output.type));
  }
  return node_of(entries);
}

}  // namespace packsim
