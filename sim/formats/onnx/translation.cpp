#include "sim/formats/onnx/translation.h"

#include <numeric>

#include "sim/document/spelling.h"
#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/inference.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {

Translation::Translation(Graph& graph, Draft& draft, std::optional<Shape> lengths)
    : graph_(graph), draft_(draft), lengths_(std::move(lengths)) {
  const auto first = std::ranges::find_if(graph.ops, [](const Op& op) {
    return op.type == "packsim.Attention" && op.flag("projected");
  });
  if (first == graph.ops.end()) return;
  dense_tokens_ = graph.shape(*first, 0)[0];
  tokens_ = lengths_ ? std::reduce(lengths_->begin(), lengths_->end()) : dense_tokens_;
}

void Translation::translate(const Op& op) {
  if (op.refusal) throw Unsupported(*op.refusal);
  if (op.on_host) return leave_to_host(op);
  for (const std::string& input : op.inputs) {
    if (input.empty() || graph_.values.at(input).shape) continue;
    if (graph_.values.at(input).on_host)
      throw Unsupported("on a tensor whose size only the host's results tell");
    // An operator before this one is unsupported, and that is what the user has to hear of.
    return;
  }
  const OperatorRow* row = find_operator(op.type);
  if (row == nullptr || row->translate == nullptr) throw Unsupported("");
  for (std::size_t i = 0; i < data_inputs(op); ++i) {
    if (op.has_input(i) && graph_.input(op, i).element == Element::unknown)
      throw Unsupported("on a type that packsim does not read");
  }
  (this->*row->translate)(op);
}

// Quantising and reshaping what it hands over is no node's work. Indices stay in their layer.
void Translation::leave_to_host(const Op& op) {
  std::vector<LayerInput> inputs;
  for (const std::string& input : op.inputs) {
    if (input.empty() || !graph_.values.at(input).shape) continue;
    const Value& value = graph_.values.at(input);
    const Source from = draft_.source(
        is_real(value.element) || is_byte(value.element) ? input : draft_.anchor_of(input));
    const bool holds_any_index = op.has_output(0) && (graph_.output(op).element == Element::int64 ||
                                                      graph_.output(op).element == Element::int32);
    if (from.indices && op.is({"Reshape", "Cast"}) && holds_any_index && input == op.inputs[0])
      return draft_.set_source(op.outputs[0], from);
    if (from.layer) inputs.push_back({from.layer});
  }
  if (inputs.empty() && op.is({"QuantizeLinear", "DequantizeLinear", "Cast", "Reshape"})) return;
  ++host_nodes_[op.type];
  draft_.layer(op, "host", inputs, {}, {1});
}

std::optional<std::size_t> Translation::finish(const GraphOutput& output) {
  const Value& value = graph_.values.at(output.value);
  if (!value.shape || value.count() == 0) return std::nullopt;
  const bool wide_integers =
      !is_real(value.element) && !is_byte(value.element) && value.element != Element::boolean;
  const Source anchor = draft_.source(draft_.anchor_of(output.value));
  if (anchor.indices) return anchor.layer;
  if (!anchor.layer && value.maker && draft_.anchor_of(output.value) == output.value &&
      (!graph_.keeps_values() || !value.has_numbers()))
    return std::nullopt;
  const Op op = value.maker ? *value.maker : Op{"output", output.name};
  Source from = draft_.source(output.value);
  const bool stored_16_bits =
      has_16_bits(value.element) && from.meaning == as_stored(value.element);
  if (wide_integers && !stored_16_bits && graph_.keeps_values()) {
    if (from.int32) return from.layer;
    if (from.layer) throw Unsupported("that gives wide integers as an output");
    return std::nullopt;
  }
  if (from.layer && element_count(from.stored) != value.count()) return from.layer;  // it is ragged
  if (!from.layer && value.element == Element::boolean) from.meaning = {.type = Type::uint8};
  // Integers are saved as they are stored, under any label.
  const LayerInput result =
      draft_.operand(op, from, output.value, *value.shape,
                     is_real(value.element) ? Takes::any_width : Takes::stored);
  if (result.layer) return result.layer;
  Node keys;
  set(keys, "shape", value.shape->empty() ? Shape{1} : *value.shape);
  return draft_.layer(op, "reshape", {result}, keys, *value.shape).layer;
}

bool Translation::holds_tokens(const Shape& shape) const {
  return dense_tokens_ > 0 && shape.size() >= 2 &&
         count_between(shape, 0, shape.size() - 1) == dense_tokens_;
}

Shape Translation::stored_shape(const Shape& shape) const {
  return holds_tokens(shape) ? Shape{tokens_, shape.back()} : shape;
}

// Integers have a scale of 1, at which packsim saturates where ONNX wraps round.
void Translation::add_layer(const Op& op, std::string kind, std::vector<LayerInput> inputs,
                            Node keys, const Shape& shape) {
  const Element element = graph_.output(op).element;
  std::optional<Quantization> output = draft_.wanted(op.outputs[0]);
  const bool int32 = graph_.keeps_values() && element == Element::int32;
  if (graph_.keeps_values() && (is_byte(element) || element == Element::boolean)) {
    output = as_stored(element);
    if (!op.is({"Max", "Min", "Concat", "ReduceMax", "ReduceMin"}))
      graph_.departs(
          op,
          "its 8-bit integers are rounded and saturate, where ONNX's are truncated and wrap round");
  } else if (Node wide; int32) {
    set(wide, "type", "int32");
    if (!op.flag("sums")) set(wide, "scale", 1);
    set(keys, "output", wide);
  }
  const bool of_volumes = kind == "avgpool" && shape.size() == 5;
  if (output && is_wide(output->type) && (gives_only_bytes(kind) || of_volumes)) {
    graph_.departs(op, "it gives only 8 bits of a result that has 16");
    output = in_8_bits(*output);
  }
  Source made = draft_.layer(op, std::move(kind), std::move(inputs), std::move(keys), shape,
                             int32 ? std::nullopt : output);
  made.int32 = int32;
  draft_.set_source(op.outputs[0], made);
}

void Translation::combine(const Op& op) {
  if (draft_.defer(op)) return;
  const bool real = is_real(graph_.output(op).element);
  if (op.is({"QuantizeLinear", "DequantizeLinear"})) {
    graph_.setting(op, "scale", 1);
    graph_.setting(op, "zero point", 2);
    return;  // with several scales, of an input: a leaf
  }
  if (op.is({"Clip", "Pow"}))
    throw Unsupported("with a second operand that is no constant of one element");
  if (!op.is({"Add", "Sub", "Mul", "Div", "Max", "Min", "PRelu"}) || (op.type == "Div" && !real))
    return leave_to_host(op);

  // Rows of tokens take a row, or as many rows. On a ragged batch a generated tensor has any
  // number.
  const Shape& output = graph_.output_shape(op);
  const auto as_rows = [&](std::size_t i) -> std::optional<Shape> {
    const Shape shape = with_rank(graph_.shape(op, i), output.size());
    const bool every_token = std::equal(shape.begin(), shape.end() - 1, output.begin());
    if (!every_token && element_count(shape) == shape.back()) return Shape{shape.back()};
    if (every_token || (lengths_ && !draft_.source(op.inputs[i]).layer))
      return Shape{tokens_, shape.back()};
    return std::nullopt;
  };
  const bool tokens = holds_tokens(output) && as_rows(0) && as_rows(1);
  std::vector<LayerInput> inputs;
  for (const std::size_t i : {0, 1})
    inputs.push_back(operand(op, i, tokens ? as_rows(i).value() : graph_.shape(op, i),
                             op.type == "Div" && i == 1 ? Takes::bytes : Takes::any_width));
  add_layer(op, lower_case(op.type), inputs, {}, tokens ? stored_shape(output) : output);
}

void Translation::rotate(const Op& op) {
  Node keys;
  if (op.flag("interleaved")) set(keys, "interleaved", true);
  add_layer(op, "rotary",
            {operand(op, 0, graph_.shape(op, 0), Takes::up_to_16_bits),
             operand(op, 1, graph_.shape(op, 1), Takes::any_width)},
            keys, graph_.output_shape(op));
}

void set_window(Node& keys, const Window& w) {
  if (w.global) return set(keys, "kernel", "global");
  const auto sizes = [&](Index depth, const std::array<Index, 2>& pair) {
    return w.listed.three ? Shape{depth, pair[0], pair[1]} : Shape{pair[0], pair[1]};
  };
  set(keys, "kernel", sizes(w.depth.kernel, w.kernel));
  set(keys, "stride", sizes(w.depth.stride, w.stride));
  Shape padding = sizes(w.depth.padding[0], {w.padding[0], w.padding[1]});
  for (const Index after : sizes(w.depth.padding[1], {w.padding[2], w.padding[3]}))
    padding.push_back(after);
  if (padding != Shape(padding.size())) set(keys, "padding", padding);
  if (const Shape dilation = sizes(w.depth.dilation, w.dilation); element_count(dilation) != 1)
    set(keys, "dilation", dilation);
  if (w.ceil) set(keys, "ceil", true);
}

}  // namespace packsim::onnx_import
