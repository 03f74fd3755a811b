#include "sim/api/loading.h"

#include <fmt/format.h>

#include <sstream>

#include "models/tensor/errors.h"
#include "models/workload/selection.h"
#include "sim/document/compose.h"
#include "sim/document/spelling.h"
#include "sim/formats/format.h"
#include "sim/formats/workload/output_list.h"
#include "sim/formats/workload/workload_file.h"

namespace packsim {
namespace {

// Each list is split at its commas, unless it is one layer's name as it stands.
std::set<std::size_t> chosen_layers(const Workload& workload, const std::vector<std::string>& lists,
                                    const std::string& option) {
  std::vector<std::string_view> names;
  for (const Layer& layer : workload.layers) names.emplace_back(layer.name);
  const auto index_of = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(names, name) - names.begin();
  };
  std::set<std::size_t> chosen;
  for (const std::string& list : lists) {
    const char separator = index_of(list) < names.size() ? '\0' : ',';
    std::istringstream stream(list);
    for (std::string name; std::getline(stream, name, separator);) {
      if (index_of(name) == names.size()) name.erase(0, name.find_first_not_of(' '));
      if (index_of(name) == names.size()) {
        throw InputError(fmt::format("{}: {} has no layer '{}'; {}", option, workload.name, name,
                                     suggest(name, names)));
      }
      chosen.insert(index_of(name));
    }
  }
  if (chosen.empty()) throw InputError(option + " names no layer; name one, or leave it out");
  return chosen;
}

void keep_only(const std::set<std::size_t>& chosen, Workload& workload, Node& document) {
  workload = select_layers(workload, {chosen.begin(), chosen.end()});
  std::vector<Node> layers;
  layers.reserve(chosen.size());
  for (const std::size_t index : chosen) layers.push_back(document.require("layers").items[index]);
  set(document, "layers", layers);
  if (!workload.outputs.empty()) set(document, "outputs", output_list_of(workload));
}

// The inputs, weights and biases that no step computes, by every name that a caller may use.
std::map<std::string, OperandId> givable_operands(const Workload& workload) {
  std::map<std::string, OperandId> all;
  const auto add = [&](std::optional<OperandId> id) {
    if (id && !workload.operands[*id].computed()) all[workload.operands[*id].name] = *id;
  };
  for (const Layer& layer : workload.layers) {
    for (const OperandId id : layer.inputs) add(id);
    if (!layer.inputs.empty() && !workload.operands[layer.inputs[0]].computed())
      all[layer.name] = layer.inputs[0];
  }
  for (const Step& step : workload.steps) {
    add(step.weights);
    add(step.bias);
  }
  return all;
}

// The values change; the scales stay those of the workload.
void give_tensors(const WorkloadRequest& request, Workload& workload) {
  const std::map<std::string, OperandId> givable = givable_operands(workload);
  for (const auto& [name, given] : request.tensors) {
    const auto refusal = [&, &name = name](const std::string& why) {
      return InputError(fmt::format("the tensor '{}': {}", name, why));
    };
    if (!givable.contains(name)) {
      std::vector<std::string_view> names;
      names.reserve(givable.size());
      for (const auto& entry : givable) names.emplace_back(entry.first);
      throw refusal(fmt::format("{} has no such input, weights or bias; {}", workload.name,
                                suggest(name, names)));
    }
    Operand& operand = workload.operands[givable.at(name)];
    const Type type = operand.quantization.type;
    const auto* tensor = std::get_if<Tensor>(&given);
    if (tensor == nullptr || tensor->type() != type || tensor->shape() != operand.shape) {
      const std::string found = tensor == nullptr ? "neither int8, uint8, int16 nor int32"
                                                  : fmt::format("{} {}", name_of(tensor->type()),
                                                                to_text(tensor->shape()));
      throw refusal(fmt::format("it is {}, but the workload has {} {}; make them agree", found,
                                name_of(type), to_text(operand.shape)));
    }
    if (operand.groups) throw refusal("it is int4; give it in the workload, with its groups");
    operand.file = std::make_shared<const Tensor>(*tensor);
    operand.generator.reset();
  }
}

}  // namespace

LoadedWorkload load_requested(ReadContext& context, const WorkloadRequest& request) {
  Node document = read_workload_document(context, request);
  Workload workload = build_workload(context, document);
  if (!request.layers.empty())
    keep_only(chosen_layers(workload, request.layers, context.names.layers), workload, document);
  // The importer has bound a model's inputs already.
  const auto* name = std::get_if<std::string>(&request.source);
  const bool onnx =
      request.is_model_in_memory() || (name != nullptr && format_of(*name) == Format::onnx);
  if (!request.tensors.empty() && !onnx) give_tensors(request, workload);
  return {std::make_shared<const Workload>(std::move(workload)), std::move(document)};
}

}  // namespace packsim
