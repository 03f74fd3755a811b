#include "sim/formats/workload/workload_file.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/format.h"
#include "sim/formats/onnx/import.h"
#include "sim/formats/scalesim/scalesim.h"
#include "sim/formats/workload/layer_reader.h"
#include "sim/formats/workload/model_config.h"
#include "sim/formats/workload/output_list.h"

namespace packsim {
namespace {

constexpr std::size_t kMostLayers = 100000;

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

// Puts the parameters' values in the place of each $name. Each assignment is NAME=VALUE.
Node resolve_parameters(Node document, const std::vector<std::string>& assignments,
                        const OptionNames& names) {
  if (is_model_config(document)) document = workload_of_model_config(document);
  document.check_version();
  if (document.find("layers") == nullptr && document.find("engine") != nullptr) {
    document.fail("this is a config; give a workload here, and the config " +
                  names.where_the_config_goes);
  }
  document.allow({"version", "name", "seed", "params", "notes", "skipped", "values",
                  "guessed_scales", "outputs", "layers"});
  Node parameters{.kind = Node::Kind::map};
  if (const Node* declared = document.find("params");
      declared != nullptr && declared->kind != Node::Kind::null) {
    if (!declared->is_map()) declared->expected("a map, such as {batch: 1}");
    parameters = *declared;
  }
  for (const std::string& assignment : assignments) {
    const Node value = parse_assignment(names.parameters, assignment);
    parameter(parameters, value.key, value.where) = value;
  }
  std::erase_if(document.items, [](const Node& item) { return item.key == "params"; });
  substitute(document, parameters);
  return document;
}

}  // namespace

Workload build_workload(ReadContext& context, const Node& document) {
  const Node* name = document.find("name");
  const Node* seed = document.find("seed");
  WorkloadBuilder builder(name != nullptr
                              ? name->text()
                              : std::filesystem::path(*document.where.source).stem().string(),
                          seed != nullptr ? seed->integer(0, INT64_MAX) : 1);
  const Node& layers = document.require("layers");
  if (!layers.is_list() || layers.items.empty()) layers.expected("a list of one or more layers");
  if (layers.items.size() > kMostLayers)
    layers.key_where.fail(fmt::format("there are over {} layers; split the workload", kMostLayers));
  LayerReader reader(context, builder);
  for (const Node& layer : layers.items) {
    interruption_point();
    reader.read(layer);
  }
  Workload workload = std::move(builder).finish();
  if (const Node* notes = document.find("notes")) workload.notes = notes->texts();
  if (const Node* skipped = document.find("skipped")) {
    if (!skipped->is_list()) skipped->expected("a list of {name, op}");
    for (const Node& entry : skipped->items) {
      entry.allow({"name", "op"});
      workload.skipped.push_back({entry.require("name").scalar, entry.require("op").scalar});
    }
  }
  if (const Node* outputs = document.find("outputs"))
    workload.outputs = read_output_list(*outputs, workload);
  if (const Node* values = document.find("values"))
    workload.best_fidelity = static_cast<Fidelity>(values->choice(kFidelityNames));
  if (const Node* names = document.find("guessed_scales")) workload.guessed_scales = names->texts();
  return workload;
}

Node read_workload_document(ReadContext& context, const WorkloadRequest& request) {
  const OptionNames& names = context.names;
  const auto* name = std::get_if<std::string>(&request.source);
  if (request.is_model_in_memory()) return onnx_import::import_model(context, *name, request);
  const std::filesystem::path path =
      name != nullptr ? context.shipped.locate(*name, "workloads", "workload") : "";
  const Format format = format_of(path);
  if (format == Format::onnx) return onnx_import::import_model(context, path, request);
  if (format == Format::scalesim_config) {
    throw InputError(path.string() + " is a config; give a workload here, and the config " +
                     names.where_the_config_goes);
  }
  if (!request.inputs.empty())
    throw InputError(names.inputs + " is for ONNX models; name a tensor's file in the workload");
  if (!request.shapes.empty())
    throw InputError(names.shapes + " is for ONNX models; give a tensor's shape in the workload");
  if (format == Format::yaml) {
    return resolve_parameters(
        name != nullptr ? context.yaml(path) : placed(std::get<Node>(request.source), "workload"),
        request.parameters, names);
  }
  if (!request.parameters.empty())
    throw InputError("a SCALE-Sim topology has no parameters; remove " + names.parameters);
  return parse_scalesim_topology(context.files.text(path), path);
}

std::vector<std::string> parameter_names(ReadContext& context, const std::filesystem::path& path) {
  if (format_of(path) == Format::onnx) return onnx_import::parameters_of(context, path);
  std::vector<std::string> names;
  if (format_of(path) != Format::yaml) return names;
  Node document = context.yaml(path);
  if (is_model_config(document)) document = workload_of_model_config(document);
  resolve_parameters(document, {}, context.names);
  if (const Node* declared = document.find("params")) {
    for (const Node& parameter : declared->items) names.push_back(parameter.key);
  }
  return names;
}

}  // namespace packsim
