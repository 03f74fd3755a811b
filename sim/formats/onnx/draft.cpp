#include "sim/formats/onnx/draft.h"

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/leaves.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {
namespace {

Shape at_least_1d(const Shape& shape) { return shape.empty() ? Shape{1} : shape; }

// Whether quantising its inputs gives what quantising its output does.
bool commutes_with_rounding(const Op& op) {
  const OperatorRow* row = find_operator(op.type);
  if (row == nullptr || op.on_host || op.refusal || op.has_output(1)) return false;
  return row->kind == Kind::move ||
         op.is({"MaxPool", "GlobalMaxPool", "Relu", "ReduceMax", "ReduceMin"}) ||
         (op.type == "Resize" && op.word("mode", {"nearest", "linear"}) == "nearest");
}

Type widest_of(Takes takes) {
  if (takes == Takes::bytes) return Type::int8;
  return takes == Takes::up_to_16_bits ? Type::int16 : Type::int32;
}

}  // namespace

Quantization in_8_bits(const Quantization& wide) {
  constexpr double kSteps = 257;  // 65535 / 255
  const double from_lowest = std::nearbyint((wide.zero_point - INT16_MIN) / kSteps);
  return {Type::int8, wide.scale * kSteps, INT8_MIN + static_cast<std::int32_t>(from_lowest)};
}

Draft::Draft(Graph& graph, const Rewriter& counted) : graph_(graph), counted_(counted) {
  if (graph.keeps_values()) find_wanted_scales();
}

void Draft::find_wanted_scales() {
  for (const GraphOutput& output : graph_.outputs) wanted_[output.value] = std::nullopt;
  for (std::size_t i = graph_.ops.size(); i-- > 0;) {
    const Op& op = graph_.ops[i];
    std::optional<Quantization> wish;
    graph_.guard(op, [&] {
      try {
        if (op.type == "QuantizeLinear") wish = quantization_of(graph_, op);
        if (commutes_with_rounding(op)) wish = wanted(op.outputs[0]);
      } catch (const Unsupported&) {
        // The node is refused in its own turn.
      }
    });
    for (const std::string& input : op.inputs) {
      const auto [known, first] = wanted_.try_emplace(input, wish);
      if (known->second != wish) known->second.reset();
    }
  }
}

std::optional<Quantization> Draft::wanted(const std::string& value) const {
  const auto found = wanted_.find(value);
  return found != wanted_.end() ? found->second : std::nullopt;
}

const std::string& Draft::anchor_of(const std::string& value) const {
  const auto found = deferred_.find(value);
  return found != deferred_.end() ? found->second.anchor : value;
}

Source Draft::source(const std::string& value) {
  auto found = sources_.find(value);
  if (found == sources_.end()) {
    Source made = deferred_.contains(value) ? function_source(value) : leaf_source(value);
    found = sources_.emplace(value, std::move(made)).first;
  }
  return found->second;
}

Source Draft::leaf_source(const std::string& value) {
  const Value& leaf = graph_.values.at(value);
  Source source{.leaf = value, .stored = at_least_1d(leaf.shape.value())};
  if (!graph_.keeps_values() && !(leaf.has_numbers() && !leaf.maker && !leaf.constant()))
    return source;
  const Op& maker = graph_.maker(value);
  if (is_byte(leaf.element) || (has_16_bits(leaf.element) && graph_.mode == Mode::quantised)) {
    source.meaning = as_stored(leaf.element);
    if (maker.type == "QuantizeLinear") source.label = quantization_of(graph_, maker);
  } else if (maker.type == "DequantizeLinear" && quantization_of(graph_, maker)) {
    source.leaf = maker.inputs[0];
    source.meaning = quantization_of(graph_, maker);
  } else {
    source.meaning = wanted(value);
  }
  return source;
}

// Through every node from the leaf to the value.
bool Draft::has_one_reader(std::string value, const std::string& leaf) const {
  for (; value != leaf && counted_.readers(value) <= 1; value = graph_.maker(value).inputs.at(0)) {
    if (graph_.maker(value).inputs.empty()) return true;
  }
  const Op& maker = graph_.maker(leaf);
  return counted_.readers(value) <= 1 &&
         (maker.type != "QuantizeLinear" || counted_.readers(maker.inputs[0]) <= 1);
}

// All its readers must see the same generated values, so they read one layer that has them.
Source Draft::shared_leaf(const Op& op, const Source& from, const Shape& shape) {
  const Op& maker = graph_.maker(from.leaf);
  const bool quantises = maker.type == "QuantizeLinear";
  const std::string& name = quantises ? maker.inputs[0] : from.leaf;
  const std::optional<Quantization> q = quantises ? quantization_of(graph_, maker) : std::nullopt;
  const auto [shared, fresh] = shared_.try_emplace(
      q ? fmt::format("{} {} {} {}", name, name_of(q->type), q->scale, q->zero_point) : from.leaf);
  if (fresh) {
    Node keys;
    set(keys, "shape", shape);
    shared->second =
        layer({op.type, name}, "reshape",
              {{.tensor = input_tensor(graph_, from.leaf, shape, from.meaning, Type::int8)}}, keys,
              shape);
    shared->second.label = from.meaning;
  }
  Source source = shared->second;
  source.meaning = from.meaning;
  return source;
}

Source Draft::narrowed(const Op& op, const Source& from, const std::string& value,
                       const Shape& shape) {
  graph_.departs(op, "it takes only 8 bits of an operand that has 16");
  return layer({op.type, op.name + ".narrow"}, "rescale",
               {operand(op, from, value, shape, Takes::any_width)}, {}, shape,
               in_8_bits(from.meaning.value()));
}

LayerInput Draft::operand(const Op& op, Source from, const std::string& value,
                          const Shape& wanted_shape, Takes takes) {
  const Shape shape = at_least_1d(wanted_shape);
  if (takes == Takes::bytes && from.has_16_bits()) from = narrowed(op, from, value, shape);
  const Type widest = widest_of(takes);
  if (!from.layer) {
    const Value& leaf = graph_.values.at(from.leaf);
    const bool own_numbers = graph_.keeps_values() && leaf.has_numbers();
    // What the user gave a model without scales is data, and so has 8 bits like all data.
    const bool wide =
        takes != Takes::stored && (graph_.mode == Mode::quantised ||
                                   (takes == Takes::any_width && (leaf.maker || leaf.constant())));
    if (takes == Takes::stored && from.label) from.meaning = from.label;
    if (leaf.constant() || own_numbers || has_one_reader(value, from.leaf))
      return {.tensor =
                  input_tensor(graph_, from.leaf, shape, from.meaning, wide ? widest : Type::int8)};
    from = shared_leaf(op, from, shape);
    takes = Takes::any_width;
  }
  if (from.indices) throw Unsupported("on the indices of an ArgMax");
  if (from.int32 && widest != Type::int32)
    from = layer(op, "rescale", {{from.layer}}, {}, from.stored);
  const bool relabels = takes != Takes::stored && from.meaning && from.meaning != from.label;
  if (from.stored == shape && !relabels) return {.layer = from.layer, .widest = widest};
  if (element_count(from.stored) != element_count(shape)) throw Unsupported("on a ragged batch");
  Node keys;
  set(keys, "shape", shape);
  if (Node meaning; relabels) {
    set_quantization(meaning, from.meaning.value());
    set(keys, "reinterpret", meaning);
  }
  return {.layer = layers_.append({"", graph_.where(op), "reshape", {{from.layer}}, keys}),
          .widest = widest};
}

Source Draft::layer(const Op& op, std::string kind, std::vector<LayerInput> inputs, Node keys,
                    const Shape& shape, const std::optional<Quantization>& output, Joins joins) {
  if (Node stated; output) {
    set_quantization(stated, *output);
    set(keys, "output", stated);
  }
  const std::size_t index = layers_.append(
      {op.name, graph_.where(op), std::move(kind), std::move(inputs), std::move(keys), joins});
  return {.layer = index, .stored = at_least_1d(shape), .meaning = output, .label = output};
}

Source Draft::rescaled(const Op& op, const std::string& value, const Quantization& output) {
  const Source from = source(value);
  return layer(op, "rescale", {operand(op, from, value, from.stored, Takes::any_width)}, {},
               from.stored, output, from.meaning ? Joins::never : Joins::output_stage);
}

}  // namespace packsim::onnx_import
