// The part of Translation for operators that have MACs.
#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/bias.h"
#include "sim/formats/onnx/int4_weights.h"
#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

// Of a product whose sums have so many terms.
Takes first_operand_of(Index terms) {
  return terms <= kMostTermsOfInt16 ? Takes::up_to_16_bits : Takes::bytes;
}

void check_plain_cell(const Graph& graph, const Op& op) {
  if (op.has_input(7) || op.flag("input_forget"))
    throw Unsupported("with peepholes or coupled gates");
  const Shape lengths = graph.integers(op, "sequence_lens", 4).value_or(Shape{});
  if (std::ranges::count(lengths, graph.shape(op, 0)[0]) != std::ssize(lengths))
    throw Unsupported("on sequences that are shorter than its input");
  if (!op.attributes.contains("activations")) return;
  const std::vector<std::string>& given = op.attributes.at("activations").texts;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i] != (i % (op.type == "LSTM" ? 3 : 2) == 0 ? "Sigmoid" : "Tanh"))
      throw Unsupported("with other activations than the usual ones");
  }
}

}  // namespace

Node Translation::weights(const Op& op, std::size_t input, const WeightLayout& layout) {
  if (is_computed(op, input)) throw Unsupported("with weights that are computed");
  if (std::optional<Node> int4 = int4_tensor(graph_, op.inputs[input], layout)) return *int4;
  return weight_tensor(graph_, op.inputs[input], layout);
}

void Translation::add_product(const Op& op, std::string kind, Node keys, const WeightLayout& layout,
                              const Shape& input, const Shape& output) {
  const Takes takes =
      input.size() == 5 && kind != "linear"
          ? Takes::bytes
          : first_operand_of(
                element_count(layout.shape) /
                keys.require(kind == "linear" ? "features" : "filters").integer(1, kLongestAxis));
  const LayerInput x = operand(op, 0, input, takes);
  Node tensor = weights(op, 1, layout);
  if (op.has_input(2)) {
    if (is_computed(op, 2)) throw Unsupported("with a bias that is computed");
    std::optional<Quantization> meaning = draft_.source(op.inputs[0]).meaning;
    if (takes == Takes::bytes && meaning && is_wide(meaning->type)) meaning = in_8_bits(*meaning);
    set(keys, "bias",
        bias_tensor(graph_, op, meaning ? std::optional(meaning->scale) : std::nullopt, tensor,
                    layout));
  }
  // Generated weights without a scale of their own are a layer's default.
  if (tensor.items.size() > 1) set(keys, "weights", tensor);
  add_layer(op, std::move(kind), {x}, std::move(keys), output);
}

void Translation::convolve(const Op& op) {
  const Shape filters = as_maps(graph_.shape(op, 1));
  const Index groups = op.integer("group", 1);
  require(Wide{groups} * filters[1] == graph_.shape(op, 0)[1]);
  Node keys;
  set(keys, "filters", filters[0]);
  set_window(keys, window_of(graph_, op));
  if (groups != 1) set(keys, "groups", groups);
  add_product(op, "conv", keys, {filters, 0}, as_maps(graph_.shape(op, 0)),
              as_maps(graph_.output_shape(op)));
}

void Translation::convolve_transposed(const Op& op) {
  const ConvTranspose conv = conv_transpose_of(graph_, op);
  Node keys;
  set(keys, "filters", conv.filters);
  set_window(keys, conv.window);
  if (conv.output_padding != Shape(2)) set(keys, "output_padding", conv.output_padding);
  if (conv.groups != 1) set(keys, "groups", conv.groups);
  add_product(op, "conv_transpose", keys,
              {.shape = as_maps(graph_.shape(op, 1)), .filter_axis = 1, .groups = conv.groups},
              as_maps(graph_.shape(op, 0)), as_maps(graph_.output_shape(op)));
}

void Translation::multiply(const Op& op) {
  const auto matrices = [&](std::size_t i) {
    const Shape& shape = graph_.shape(op, i);
    return operand(op, i, shape, i == 0 ? first_operand_of(shape.back()) : Takes::bytes);
  };
  Shape output = graph_.output_shape(op);
  // The product of two vectors is a matrix of one element.
  if (output.empty())
    return add_layer(op, "matmul", {operand(op, 0, with_rank(graph_.shape(op, 0), 2)), matrices(1)},
                     {}, {1});
  add_layer(op, "matmul", {matrices(0), matrices(1)}, {}, output);
}

void Translation::multiply_by_weights(const Op& op) {
  const bool transposed = !op.flag("transB");
  const Shape& b = graph_.shape(op, 1);
  const WeightLayout layout{transposed ? Shape{b[1], b[0]} : b, transposed ? 1 : 0, transposed};
  Node keys;
  set(keys, "features", layout.shape[0]);
  add_product(op, "linear", keys, layout, stored_shape(graph_.shape(op, 0)),
              stored_shape(graph_.output_shape(op)));
}

void Translation::project(const Op& op) {
  const Shape& output = graph_.output_shape(op);
  Node keys;
  set(keys, "features", output.back());
  if (op.flag("bias")) set(keys, "bias", true);
  add_layer(op, "linear", {operand(op, 0, stored_shape({output[0], graph_.shape(op, 0).back()}))},
            keys, stored_shape(output));
}

void Translation::attend(const Op& op) {
  const bool ragged = lengths_ && op.flag("projected") && holds_tokens(graph_.shape(op, 0));
  const Index sequences = op.integer("sequences", 1);
  const auto all_alike = [&](std::size_t input) {
    Node lengths;
    set(lengths, "from", graph_.shape(op, input)[0] / sequences);
    set(lengths, "count", sequences);
    return lengths;
  };
  const auto rows = [&](std::size_t i) {
    return ragged ? stored_shape(graph_.shape(op, i)) : graph_.shape(op, i);
  };
  Node keys;
  set(keys, "heads", op.integer("heads", 1));
  if (op.integer("kv_heads", 1) != op.integer("heads", 1))
    set(keys, "kv_heads", op.integer("kv_heads", 1));
  set(keys, "lengths", ragged ? node_of(lengths_.value()) : all_alike(0));
  if (graph_.shape(op, 1)[0] != graph_.shape(op, 0)[0]) set(keys, "key_lengths", all_alike(1));
  if (op.flag("causal")) set(keys, "mask", "causal");
  add_layer(op, "attention",
            {operand(op, 0, rows(0)), operand(op, 1, rows(1)), operand(op, 2, rows(2))}, keys,
            rows(0));
}

// Its inputs: x, both weights, the bias, the lengths, the first states, and the peepholes.
void Translation::recur(const Op& op) {
  check_plain_cell(graph_, op);
  const Index times = graph_.shape(op, 0)[0];
  const Shape& recurrent = graph_.shape(op, 2);
  const Index directions = recurrent[0];
  const Shape state{directions, graph_.shape(op, 0)[1], recurrent[2]};
  const std::string direction = op.word("direction", {"forward", "reverse", "bidirectional"});
  require(directions == (direction == "bidirectional" ? 2 : 1));
  Node keys;
  set(keys, "hidden", recurrent[2]);
  if (direction != "forward") set(keys, "direction", direction);
  if (op.flag("linear_before_reset")) set(keys, "linear_before_reset", true);
  set(keys, "weights", weights(op, 1, {graph_.shape(op, 1)}));
  set(keys, "recurrent_weights", weights(op, 2, {recurrent}));
  if (op.has_input(3)) set(keys, "bias", shift_tensor(graph_, op.inputs[3], graph_.shape(op, 3)));
  std::vector<LayerInput> inputs{operand(op, 0, graph_.shape(op, 0))};
  for (const std::size_t i : {5, 6}) {
    if (op.has_input(i)) inputs.push_back(operand(op, i, state, Takes::any_width));
  }
  const Shape all{times, directions, state[1], state[2]};
  const auto is_read = [&](std::size_t i) {
    return op.has_output(i) && draft_.is_read(op.outputs[i]);
  };
  // The last state is one of all states, so they have a stated scale only if just one is read.
  const std::optional<Quantization> scale =
      is_read(0) != is_read(1) ? draft_.wanted(op.outputs[is_read(0) ? 0 : 1]) : std::nullopt;
  const Source states =
      draft_.layer(op, op.type == "LSTM" ? "lstm" : "gru", inputs, keys, all, scale);
  if (op.has_output(0)) draft_.set_source(op.outputs[0], states);
  if (is_read(1)) {
    Node last;
    set(last, "indices",
        directions == 2 ? Shape{2 * (times - 1), 1}
                        : Shape{direction == "forward" ? times - 1 : 0});
    const LayerInput by_time = draft_.operand(
        op, states, op.outputs[1], {times * directions, state[1], state[2]}, Takes::stored);
    Source made = draft_.layer({op.type, op.name + ".last"}, "gather", {by_time}, last, state);
    made.meaning = made.label = scale;
    draft_.set_source(op.outputs[1], made);
  }
  if (is_read(2)) {
    draft_.set_source(op.outputs[2], draft_.layer({op.type, op.name + ".cell"}, "rescale",
                                                  {{.layer = states.layer, .side_output = "/cell"}},
                                                  {}, state, draft_.wanted(op.outputs[2])));
  }
}

}  // namespace packsim::onnx_import
