#include "sim/formats/workload_file.h"

#include <fmt/core.h>

#include "sim/formats/files.h"
#include "sim/formats/layer_reader.h"
#include "sim/formats/spelling.h"
#include "sim/formats/yaml.h"

namespace packsim {
namespace {

Node& parameter(Node& parameters, const std::string& name, const Where& where) {
  std::vector<std::string_view> known;
  for (Node& item : parameters.items) {
    if (item.key == lower_case(name)) return item;
    known.emplace_back(item.key);
  }
  where.fail(fmt::format("the workload has no parameter '{}'; {}", name,
                         known.empty() ? "declare it under 'params'" : suggest(name, known)));
}

// "$$" begins a text with a dollar sign. Messages name a value by the place where it was given.
void substitute(Node& node, Node& parameters) {
  for (Node& item : node.items) substitute(item, parameters);
  if (node.scalar.starts_with("$$")) {
    node.scalar.erase(0, 1);
  } else if (node.scalar.starts_with('$')) {
    Node value = parameter(parameters, node.scalar.substr(1), node.where);
    value.key = node.key;
    value.key_where = node.key_where;
    node = std::move(value);
  }
}

}  // namespace

Node resolve_parameters(Node document, const std::vector<std::string>& assignments) {
  document.check_version();
  if (document.find("layers") == nullptr && document.find("engine") != nullptr) {
    document.fail("this is a config; give a workload here, and the config after -c");
  }
  document.allow({"version", "name", "seed", "params", "layers"});
  Node parameters{.kind = Node::Kind::map};
  if (const Node* declared = document.find("params");
      declared != nullptr && declared->kind != Node::Kind::null) {
    if (!declared->is_map()) declared->expected("a map, such as {batch: 1}");
    parameters = *declared;
  }
  for (const std::string& assignment : assignments) {
    const Node value = parse_assignment("--param", assignment);
    parameter(parameters, value.key, value.where) = value;
  }
  std::erase_if(document.items, [](const Node& item) { return item.key == "params"; });
  substitute(document, parameters);
  return document;
}

Workload build_workload(const Node& document) {
  const Node* name = document.find("name");
  const Node* seed = document.find("seed");
  WorkloadBuilder builder(name != nullptr
                              ? name->text()
                              : std::filesystem::path(*document.where.source).stem().string(),
                          seed != nullptr ? seed->integer(0, INT64_MAX) : 1);
  const Node& layers = document.require("layers");
  if (!layers.is_list() || layers.items.empty()) layers.expected("a list of one or more layers");
  LayerReader reader(builder);
  for (const Node& layer : layers.items) reader.read(layer);
  return std::move(builder).finish();
}

Workload load_workload(const std::string& name, const std::vector<std::string>& assignments) {
  return build_workload(
      resolve_parameters(read_yaml(locate(name, "workloads", "workload")), assignments));
}

}  // namespace packsim
