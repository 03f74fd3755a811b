#include "sim/formats/onnx/import.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/formats/onnx/inlining.h"
#include "sim/formats/onnx/model_file.h"
#include "sim/formats/onnx/patterns.h"
#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

// The operators that cannot be run, by kind and reason.
class Refusals {
 public:
  Refusals(const Graph& graph, Draft& draft) : graph_(graph), draft_(draft) {}

  // If the node is refused, its output is its first input where the shape allows, and is otherwise
  // generated.
  void attempt(const Op& op, const std::function<void()>& translate) {
    graph_.guard(op, [&] {
      try {
        translate();
      } catch (const Unsupported& problem) {
        add(op, problem.what());
        const bool has_shape = op.has_output(0) && graph_.output(op).shape;
        all_skipped_ = all_skipped_ && has_shape;
        if (has_shape && op.has_input(0) && graph_.input(op, 0).shape == graph_.output(op).shape)
          draft_.pass_over(op);
      }
    });
  }

  void check(bool skip) const {
    if (nodes_.empty() || (skip && all_skipped_)) return;
    std::string text = graph_.file + ": packsim cannot run these operators:";
    for (const auto& [kind, names] : nodes_)
      text += fmt::format("\n  {}: node '{}'{}", kind, names[0],
                          names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
    throw InputError(text + (all_skipped_
                                 ? "\n" + graph_.names.skip_unsupported + " leaves them out"
                                 : "\nNot all can be skipped, as their outputs' shapes are not "
                                   "known; cut the model before them"));
  }

  const std::vector<Node>& entries() const { return entries_; }

 private:
  void add(const Op& op, const std::string& reason) {
    nodes_[op.type +
           (reason.empty() ? "" : " " + (reason.starts_with("it") ? "(" + reason + ")" : reason))]
        .push_back(op.name);
    Node& entry = entries_.emplace_back();
    set(entry, "name", op.name);
    set(entry, "op", op.type);
  }

  const Graph& graph_;
  Draft& draft_;
  std::map<std::string, std::vector<std::string>> nodes_;
  std::vector<Node> entries_;
  bool all_skipped_ = true;
};

// Whose numbers a run of the model will have. The inputs must be bound.
Mode mode_of(Graph& graph) {
  bool quantised = false;
  bool dynamic = false;
  bool weighted = false;
  const auto is_input = [&](const std::string& name) {
    return std::ranges::count(graph.inputs, name, &Declared::name) > 0;
  };
  for_each_op(graph, [&](const Op& op) {
    quantised = quantised || op.type.starts_with("QLinear") ||
                op.is({"QuantizeLinear", "DequantizeLinear", "QGemm", "ConvInteger",
                       "MatMulInteger", "MatMulNBits"});
    dynamic = dynamic || op.type.starts_with("DynamicQuantize");
    const bool product = op.is({"Conv", "ConvTranspose", "FusedConv", "Gemm", "FusedGemm", "MatMul",
                                "FusedMatMul", "Einsum", "LSTM", "GRU", "com.microsoft.Attention"});
    weighted = weighted || (product && op.has_input(1) && !is_input(op.inputs[1]));
  });
  if (dynamic) {
    graph.note(
        "this model is quantised dynamically: it runs with its shapes, on generated int8 weights "
        "and fixed scales, and finding each tensor's range is not counted");
    return Mode::structure;
  }
  if (quantised) return Mode::quantised;
  const auto is_given = [&](const Declared& input) {
    return graph.values.at(input.name).has_numbers();
  };
  if (!weighted && std::ranges::all_of(graph.inputs, is_given)) return Mode::floats;
  graph.note("this is a float model: it runs with its shapes, on generated int8 weights");
  return Mode::structure;
}

// The accelerator takes 8 bits. Indices and masks are the host's, and so are floats in a model that
// says how to quantise them.
void place_inputs(Graph& graph) {
  for (const Declared& input : graph.inputs) {
    Value& value = graph.values.at(input.name);
    const bool integers = !is_real(value.element) && !is_byte(value.element);
    value.on_host = integers || (is_real(value.element) && graph.mode == Mode::quantised);
    if (!integers || value.numbers) continue;
    value.known = Known::assumed;
    value.numbers = [count = value.count()] {
      if (count > Index{1} << 24) throw Unsupported(kTooLargeToFold);
      return Numbers(count, 1);
    };
  }
}

// Without a layer, it is the host's. A ragged output has its layer's shape.
Node output_entry(const Graph& graph, const GraphOutput& output, const std::string& layer,
                  bool ragged) {
  Node entry;
  set(entry, "name", output.name);
  if (layer.empty()) {
    set(entry, "host", true);
    return entry;
  }
  const Value& value = graph.values.at(output.value);
  set(entry, "layer", layer);
  if (!ragged) set(entry, "shape", value.shape.value());
  // A cast between floats leaves no node.
  Element element = is_real(output.element) ? output.element : value.element;
  if (element == Element::bfloat16) element = Element::float32;
  const bool fits = element == Element::int64 || element == Element::int32 ||
                    element == Element::boolean ||
                    ((is_byte(element) || has_16_bits(element)) && graph.keeps_values());
  if (is_real(element) || fits) set(entry, "type", name_of(element));
  return entry;
}

void add_notes(Graph& graph, const std::map<std::string, int>& host_nodes) {
  std::string list;
  for (const auto& [type, count] : host_nodes)
    list += fmt::format("{}{} {}", list.empty() ? "" : ", ", count, type);
  if (!list.empty()) graph.note("left to the host, whose time is not counted: " + list);
  for (const Declared& input : graph.inputs) {
    if (graph.keeps_values() && !graph.values.at(input.name).has_numbers())
      graph.note(fmt::format("the input '{0}' is generated; {1} {0}=FILE gives it", input.name,
                             graph.names.inputs));
  }
}

}  // namespace

std::vector<std::string> parameters_of(ReadContext& context, const std::filesystem::path& path) {
  return parameters_of(read_model(context, path));
}

Node import_model(ReadContext& context, const std::filesystem::path& path,
                  const WorkloadRequest& request) {
  Graph graph = read_model(context, path, request.model_bytes);
  const Binding binding(context, graph, request);
  graph.mode = mode_of(graph);
  place_inputs(graph);
  Rewriter rewriter(graph, binding);
  rewriter.read();
  recognise_patterns(rewriter, binding.lengths().has_value());

  Draft draft(graph, rewriter);
  Translation translation(graph, draft, binding.lengths());
  if (binding.lengths() && !translation.has_self_attention()) {
    throw InputError(
        graph.file +
        ": lengths need a float model with plain self-attention, and none was found; remove " +
        context.names.parameters + " lengths");
  }
  Refusals refusals(graph, draft);
  for (const Op& op : graph.ops) refusals.attempt(op, [&] { translation.translate(op); });
  std::vector<std::optional<std::size_t>> output_layers(graph.outputs.size());
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const GraphOutput& output = graph.outputs[i];
    const Op& maker = graph.maker(output.value);
    refusals.attempt(maker.type.empty() ? Op{"output", output.name} : maker,
                     [&] { output_layers[i] = translation.finish(output); });
    if (output_layers[i]) draft.layers().keep(output_layers[i].value());
  }
  refusals.check(request.skip_unsupported);

  LayerList& layers = draft.layers();
  layers.join_layers();
  if (graph.keeps_values()) layers.widen_results(graph.mode == Mode::quantised);
  layers.settle_names();
  const std::vector<Node> nodes = layers.nodes();
  if (nodes.empty())
    throw InputError(graph.file +
                     " has nothing that packsim can run; give a model with a supported operator");
  std::vector<Node> outputs;
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    const auto& layer = output_layers[i];
    outputs.push_back(output_entry(graph, graph.outputs[i], layer ? layers.name_of(*layer) : "",
                                   binding.lengths().has_value()));
  }
  add_notes(graph, translation.host_nodes());

  Node document;
  set(document, "version", 1);
  set(document, "name", path.stem().string());
  if (!graph.notes.empty()) set(document, "notes", graph.notes);
  if (!graph.keeps_values() || graph.approximate)
    set(document, "values", graph.approximate ? "approximate" : "generated");
  if (!graph.guessed.empty()) set(document, "guessed_scales", graph.guessed);
  if (!refusals.entries().empty()) set(document, "skipped", refusals.entries());
  set(document, "outputs", outputs);
  set(document, "layers", nodes);
  set_place(document, {std::make_shared<std::string>(graph.file)});
  return document;
}

}  // namespace packsim::onnx_import
