#include "sim/formats/onnx/import.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/workload/shapes.h"
#include "sim/formats/lengths_file.h"
#include "sim/formats/onnx/inference.h"
#include "sim/formats/onnx/patterns.h"
#include "sim/formats/onnx/translation.h"
#include "sim/formats/spelling.h"
#include "sim/formats/yaml.h"

namespace packsim::onnx_import {
namespace {

using Symbols = std::map<std::string, Index>;  // in lower case

std::vector<std::string> parameters_of(const Graph& graph) {
  std::set<std::string> names{"lengths", "batch", "skip"};
  for (const Declared& input : graph.inputs) {
    if (!input.dimensions) continue;
    for (const auto& dimension : *input.dimensions) names.insert(lower_case(dimension.second));
  }
  names.erase("");
  return {names.begin(), names.end()};
}

// Binds the graph's inputs to the user's files and parameters.
class Binding {
 public:
  Binding(Graph& graph, const WorkloadRequest& request) : graph_(graph) {
    const std::vector<std::string> known = parameters_of(graph);
    for (const std::string& assignment : request.parameters) {
      const Node value = parse_assignment("--param", assignment);
      if (std::ranges::count(known, value.key) == 0)
        value.fail(fmt::format("the model has no symbolic dimension '{}'; {}", value.key,
                               suggest(value.key, {known.begin(), known.end()})));
      set(parameters_, value.key, value);
    }
    read_batch();
    for (const std::string& assignment : request.inputs) bind_file(assignment);
    for (const Declared& input : graph.inputs) {
      if (!graph.values.contains(input.name))
        graph.values[input.name] = {shape_of(input), input.element};
    }
    if (!missing_.empty())
      throw InputError(fmt::format("{}: these dimensions are symbolic; give each a size:{}",
                                   graph.file, fmt::join(missing_, "")));
    for (const Node& value : parameters_.items) {
      if (!symbols_.contains(value.key) && !lengths)
        value.fail(fmt::format(
            "the model has no symbolic dimension '{}', and no lengths are given; remove it",
            value.key));
    }
  }

  // Nothing if it has a symbol that no input has.
  std::optional<Shape> hinted(const Declared& hint) const {
    if (!hint.dimensions) return std::nullopt;
    Shape shape;
    for (const auto& [size, symbol] : *hint.dimensions) {
      if (size == 0 && !symbols_.contains(lower_case(symbol))) return std::nullopt;
      shape.push_back(size != 0 ? size : symbols_.at(lower_case(symbol)));
    }
    return shape;
  }

  std::optional<Shape> lengths;

 private:
  void read_batch() {
    const Node* from = parameters_.find("lengths");
    if (from == nullptr) return;
    Node keys;
    set(keys, "from", *from);
    if (const Node* batch = parameters_.find("batch")) set(keys, "count", *batch);
    if (const Node* skip = parameters_.find("skip")) set(keys, "skip", *skip);
    set_place(keys, from->where);
    const Ragged batch = read_lengths(keys, 1);
    lengths.emplace();
    for (Index s = 0; s < batch.sequences(); ++s) lengths->push_back(batch.length(s));
  }

  void bind_file(const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    std::vector<std::string_view> names;
    for (const Declared& input : graph_.inputs) names.emplace_back(input.name);
    const std::string name = equals == std::string::npos && names.size() == 1
                                 ? std::string(names[0])
                                 : assignment.substr(0, equals);
    const auto input = std::ranges::find(graph_.inputs, name, &Declared::name);
    const Where where{std::make_shared<std::string>("--input " + assignment)};
    if (input == graph_.inputs.end())
      where.fail(fmt::format("the model has no input '{}'; {}", name, suggest(name, names)));
    Value value = read_value(assignment.substr(equals + 1));
    value.constant = false;
    if (value.element != input->element)
      where.fail(
          "the file's element type is not the input's; files are never cast, so save it again");
    const Shape& shape = value.shape.value();
    if (const auto& dimensions = input->dimensions) {
      for (std::size_t i = 0; i < std::min(shape.size(), dimensions->size()); ++i) {
        const std::string symbol = lower_case((*dimensions)[i].second);
        if (!symbol.empty() && parameters_.find(symbol) == nullptr)
          symbols_.try_emplace(symbol, shape[i]);
      }
      const Shape wanted = shape_of(*input);
      if (wanted != shape && element_count(wanted) * element_count(shape) != 1)
        where.fail(fmt::format("the file is {}, but the input is {}; make them agree",
                               to_text(shape), to_text(wanted)));
    }
    graph_.values[name] = value;
  }

  Shape shape_of(const Declared& input) {
    if (!input.dimensions)
      throw InputError(fmt::format("{}: the input '{}' has no shape; give it with --input",
                                   graph_.file, input.name));
    Shape shape;
    for (const auto& [size, given] : *input.dimensions) {
      const std::string symbol = lower_case(given);
      if (const Node* value = parameters_.find(symbol))
        symbols_[symbol] = value->integer(1, kLongestAxis);
      // A ragged batch replaces the dense one, whose sizes then serve only to fold the shapes.
      if (size == 0 && lengths)
        symbols_.try_emplace(symbol, shape.empty()
                                         ? std::ssize(*lengths)
                                         : std::max<Index>(std::ranges::max(*lengths), 2));
      if (size == 0 && !symbols_.contains(symbol)) missing_.insert(" --param " + given + "=SIZE");
      shape.push_back(size != 0 ? size : symbols_.contains(symbol) ? symbols_.at(symbol) : 1);
    }
    graph_.guard({"input", input.name}, [&] { checked_count(shape); });
    return shape;
  }

  Graph& graph_;
  Node parameters_{.kind = Node::Kind::map};
  Symbols symbols_;
  std::set<std::string> missing_;
};

void infer(Graph& graph, const Binding& binding) {
  std::map<std::string, const Declared*> hints;
  for (const Declared& hint : graph.hints) hints[hint.name] = &hint;
  for (const Op& op : graph.ops) {
    bool known = true;
    for (const std::string& input : op.inputs) {
      if (input.empty()) continue;
      if (!graph.values.contains(input))
        graph.where(op).fail(
            fmt::format("nothing before it gives '{}'; check the model with onnx.checker", input));
      known = known && graph.values.at(input).shape;
    }
    graph.guard(op, [&] {
      std::vector<Shape> shapes;
      try {
        if (known) shapes = infer_shapes(graph, op);
      } catch (const Unsupported&) {
        // It is reported if an output turns out to need the operator.
      }
      for (std::size_t i = 0; i < op.outputs.size(); ++i) {
        const std::string& name = op.outputs[i];
        std::optional<Shape> shape =
            hints.contains(name) ? binding.hinted(*hints.at(name)) : std::nullopt;
        if (i < shapes.size()) shape = shapes[i];
        if (shape) checked_count(*shape);
        if (!graph.values.try_emplace(name, Value{shape}).second && !name.empty())
          throw std::out_of_range("a value is made twice");
      }
      try {
        if (shapes.size() == op.outputs.size()) fold(graph, op);
      } catch (const Unsupported&) {
        // As above.
      }
    });
  }
}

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

  void check(const std::string& file, bool skip) const {
    if (nodes_.empty() || (skip && all_skipped_)) return;
    std::string text = file + ": packsim cannot run these operators:";
    for (const auto& [kind, names] : nodes_)
      text += fmt::format("\n  {}: node '{}'{}", kind, names[0],
                          names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
    throw InputError(text + (all_skipped_ ? "\n--skip-unsupported leaves them out"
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
    notes.emplace_back(
        "attention keeps a constant causal mask and no other; --param lengths=... makes the batch "
        "ragged");
  for (const Declared& input : graph.inputs) {
    if (quantised && !graph.values.at(input.name).numbers)
      notes.push_back(
          fmt::format("the input '{0}' is generated; --input {0}=FILE gives it", input.name));
  }
  return notes;
}

}  // namespace

std::vector<std::string> parameters_of(const std::filesystem::path& path) {
  return parameters_of(read_model(path));
}

Node import_model(const std::filesystem::path& path, const WorkloadRequest& request) {
  Graph graph = read_model(path);
  const Binding binding(graph, request);
  const bool quantised = expand_quantised(graph);
  infer(graph, binding);
  recognise_patterns(graph, quantised);
  if (binding.lengths && std::ranges::count(graph.ops, "SelfAttention", &Op::type) == 0)
    throw InputError(graph.file +
                     ": lengths need a float model with self-attention, and none was found; remove "
                     "--param lengths");

  Draft draft(graph, quantised);
  Translation translation(graph, draft, binding.lengths);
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
  refusals.check(graph.file, request.skip_unsupported);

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
