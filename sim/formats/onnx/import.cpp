#include "sim/formats/onnx/import.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/formats/onnx/inference.h"
#include "sim/formats/onnx/patterns.h"
#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

// The operators that cannot be run, by kind and reason.
class Refusals {
 public:
  void add(const Op& op, const std::string& reason, bool skipped) {
    nodes_[op.type +
           (reason.empty() ? "" : " " + (reason.starts_with("it") ? "(" + reason + ")" : reason))]
        .push_back(op.name);
    all_skipped_ = all_skipped_ && skipped;
    Node entry;
    set(entry, "name", op.name);
    set(entry, "op", op.type);
    entries.push_back(entry);
  }

  void check(const Graph& graph, bool skip) const {
    if (nodes_.empty() || (skip && all_skipped_)) return;
    std::string text = graph.file + ": packsim cannot run these operators:";
    for (const auto& [kind, names] : nodes_)
      text += fmt::format("\n  {}: node '{}'{}", kind, names[0],
                          names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
    throw InputError(text + (all_skipped_ ? "\n" + graph.names.skip_unsupported + " leaves them out"
                                          : "\nNot all can be skipped, as their outputs' shapes "
                                            "are not known; cut the model before them"));
  }

  std::vector<Node> entries;

 private:
  std::map<std::string, std::vector<std::string>> nodes_;
  bool all_skipped_ = true;
};

// Passes the first input on where the shape allows, and otherwise generates the outputs.
bool skip(const Graph& graph, Draft& draft, const Op& op) {
  const std::optional<Shape>& shape = graph.values.at(op.outputs[0]).shape;
  for (const std::string& output : op.outputs) draft.stand_in(output);
  if (op.has_input(0) && shape && graph.input(op, 0).shape == shape) draft.alias(op);
  return shape.has_value();
}

std::vector<std::string> notes_on(const Graph& graph, bool quantised) {
  const auto has = [&](const char* type) {
    return std::ranges::count(graph.ops, type, &Op::type) > 0;
  };
  std::vector<std::string> notes;
  if (!quantised)
    notes.emplace_back("this is a float model: it runs with its shapes, on generated int8 weights");
  if (has("Lookup"))
    notes.emplace_back(
        "embedding lookups are the host's work: their results are generated, and take no cycles");
  if (has("SelfAttention"))
    notes.emplace_back("attention keeps a constant causal mask and no other; " +
                       graph.names.parameters + " lengths=... makes the batch ragged");
  for (const Declared& input : graph.inputs) {
    if (quantised && !graph.values.at(input.name).numbers)
      notes.push_back(fmt::format("the input '{0}' is generated; {1} {0}=FILE gives it", input.name,
                                  graph.names.inputs));
  }
  return notes;
}

}  // namespace

std::vector<std::string> parameters_of(ReadContext& context, const std::filesystem::path& path) {
  return parameters_of(read_model(context, path));
}

Node import_model(ReadContext& context, const std::filesystem::path& path,
                  const WorkloadRequest& request) {
  Graph graph = read_model(context, path);
  const Binding binding(context, graph, request);
  const bool quantised = expand_quantised(graph);
  infer(graph, binding);
  recognise_patterns(graph, quantised);
  if (binding.lengths() && std::ranges::count(graph.ops, "SelfAttention", &Op::type) == 0)
    throw InputError(
        graph.file +
        ": lengths need a float model with self-attention, and none was found; remove " +
        context.names.parameters + " lengths");

  Draft draft(graph, quantised);
  Translation translation(graph, draft, binding.lengths());
  Refusals refusals;
  for (const Op& op : graph.ops) {
    graph.guard(op, [&] {
      try {
        translation.translate(op);
        const bool is_output = std::ranges::count(graph.outputs, op.outputs[0]) > 0;
        if (is_output && graph.values.at(op.outputs[0]).shape)
          translation.finish(op, op.outputs[0]);
      } catch (const Unsupported& problem) {
        refusals.add(op, problem.what(), skip(graph, draft, op));
      }
    });
  }
  refusals.check(graph, request.skip_unsupported);

  Node document;
  set(document, "version", 1);
  set(document, "name", path.stem().string());
  if (const std::vector<std::string> notes = notes_on(graph, quantised); !notes.empty())
    set(document, "notes", notes);
  if (!refusals.entries.empty()) set(document, "skipped", refusals.entries);
  const std::vector<Node> layers = std::move(draft).finish();
  if (layers.empty())
    throw InputError(graph.file +
                     " has nothing that packsim can run; give a model with a supported operator");
  set(document, "layers", layers);
  set_place(document, {std::make_shared<std::string>(graph.file)});
  return document;
}

}  // namespace packsim::onnx_import
