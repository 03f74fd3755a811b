// The part of Translation for pools, reductions and norms.
#include "models/tensor/normalisation.h"
#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

Takes input_of_a_norm(Index length) {
  return length <= longest_normalised_row(Type::int32) ? Takes::any_width : Takes::up_to_16_bits;
}

}  // namespace

void Translation::add_mean(const Op& op, std::string kind, Node keys, const Shape& input,
                           const Shape& output) {
  // A window is no larger than its map.
  const bool small_maps = input.size() == 4 && input[2] * input[3] <= kMostTermsOfInt16;
  const Takes takes = kind == "avgpool" && small_maps ? Takes::up_to_16_bits : Takes::bytes;
  std::optional<Quantization> meaning = draft_.source(op.inputs[0]).meaning;
  if (takes == Takes::bytes && meaning && is_wide(meaning->type)) meaning = in_8_bits(*meaning);
  const bool keeps_scale =
      meaning && is_real(graph_.output(op).element) && !draft_.wanted(op.outputs[0]);
  add_layer(op, std::move(kind), {operand(op, 0, input, takes)}, std::move(keys), output);
  if (!keeps_scale) return;
  Source made = draft_.source(op.outputs[0]);
  made.meaning = made.label = meaning;
  draft_.set_source(op.outputs[0], made);
}

void Translation::pool(const Op& op) {
  if (op.has_output(1) && draft_.is_read(op.outputs[1]))
    throw Unsupported("with an output of indices");
  Node keys;
  set_window(keys, window_of(graph_, op));
  const Shape input = as_maps(graph_.shape(op, 0));
  const Shape output = as_maps(graph_.output_shape(op));
  if (op.type.find("Max") != std::string::npos) return add_move(op, "maxpool", keys, input, output);
  if (op.flag("count_include_pad")) set(keys, "count_padding", true);
  add_mean(op, "avgpool", keys, input, output);
}

void Translation::reduce(const Op& op) {
  static const std::map<std::string_view, std::string_view> kFunctions{
      {"ReduceSum", "sum"},
      {"ReduceMean", "mean"},
      {"ReduceMax", "max"},
      {"ReduceMin", "min"},
      {"ReduceL1", "l1"},
      {"ReduceL2", "l2"},
      {"ReduceSumSquare", "sum_square"}};
  if (!kFunctions.contains(op.type)) return leave_to_host(op);
  Shape input = graph_.shape(op, 0);
  std::vector<bool> along = reduced_axes(graph_, op);
  Node keys;
  const bool of_maps = (input.size() == 3 || input.size() == 4) && !along[0] && !along[1] &&
                       along[2] && along.back();
  if (op.type == "ReduceMean" && of_maps && !holds_tokens(input)) {
    set(keys, "kernel", "global");
    return add_mean(op, "avgpool", keys, as_maps(input), {input[0], input[1], 1, 1});
  }
  // Over no axis, each element is a row of its own.
  if (std::ranges::count(along, true) == 0) {
    input = {element_count(input), 1};
    along = {false, true};
  }
  if (holds_tokens(input) && along.back() && std::ranges::count(along, true) == 1) {
    input = stored_shape(input);
    along = {false, true};
  }
  Shape axes;
  Shape output = input;
  for (Index axis = 0; axis < std::ssize(input); ++axis) {
    if (along[axis]) axes.push_back(axis);
    if (along[axis]) output[axis] = 1;
  }
  set(keys, "function", kFunctions.at(op.type));
  set(keys, "axes", axes);
  if (op.is({"ReduceMax", "ReduceMin"}) && draft_.source(op.inputs[0]).meaning)
    return add_move(op, "reduce", keys, input, output);
  add_layer(op, "reduce",
            {operand(op, 0, input,
                     op.is({"ReduceL2", "ReduceSumSquare"}) ? Takes::bytes : Takes::any_width)},
            keys, output);
}

void Translation::find_extreme(const Op& op) {
  Node keys;
  set(keys, "axis", op.integer("axis", 0));
  if (!op.flag("keepdims", true)) set(keys, "keepdims", false);
  if (op.flag("select_last_index")) set(keys, "select_last_index", true);
  Source made = draft_.layer(op, op.type == "ArgMax" ? "argmax" : "argmin",
                             {operand(op, 0, graph_.shape(op, 0), Takes::stored)}, keys,
                             graph_.output_shape(op));
  made.indices = true;
  draft_.set_source(op.outputs[0], made);
}

void Translation::softmax(const Op& op) {
  Shape shape = graph_.shape(op, 0);
  const std::size_t axis = resolve_axis(op.integer("axis", -1), shape.size());
  Node keys;
  if (axis + 1 == shape.size()) {
    shape = stored_shape(shape);
  } else {
    set(keys, "axis", axis);
  }
  if (op.type == "LogSoftmax") set(keys, "log", true);
  add_layer(op, "softmax", {operand(op, 0, shape, Takes::any_width)}, keys, shape);
}

void Translation::set_affine(const Op& op, Node& keys, Index count) {
  set(keys, "epsilon", static_cast<float>(op.number("epsilon", 1e-5)));
  if (!op.has_input(1)) {
    if (op.has_input(2)) throw Unsupported("with a bias and no scale");
    return set(keys, "affine", false);
  }
  if (is_computed(op, 1)) throw Unsupported("with weights that are computed");
  if (const Node gains = gain_tensor(graph_, op.inputs[1], count); graph_.keeps_values())
    set(keys, "weights", gains);
  if (!op.has_input(2)) return;
  if (is_computed(op, 2)) throw Unsupported("with a bias that is computed");
  set(keys, "bias", shift_tensor(graph_, op.inputs[2], {count}));
}

void Translation::normalise_rows(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const std::size_t axis = resolve_axis(op.integer("axis", -1), shape.size());
  Shape rows(shape.begin(), shape.begin() + axis);
  rows.push_back(count_between(shape, axis, shape.size()));
  rows = stored_shape(rows);
  const LayerInput x = operand(op, 0, rows, input_of_a_norm(rows.back()));
  Node keys;
  set_affine(op, keys, rows.back());
  add_layer(op, op.type == "RMSNormalization" ? "rmsnorm" : "layernorm", {x}, keys, rows);
}

void Translation::normalise_groups(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const Index groups = op.integer("num_groups", 1);
  const LayerInput x =
      operand(op, 0, shape,
              input_of_a_norm(count_between(shape, 1, shape.size()) / std::max<Index>(groups, 1)));
  Node keys;
  if (groups != shape[1]) set(keys, "groups", groups);
  set_affine(op, keys, shape[1]);
  add_layer(op, groups == shape[1] ? "instancenorm" : "groupnorm", {x}, keys, shape);
}

void Translation::normalise_locally(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const Shape maps =
      shape.size() == 4 ? shape
                        : Shape{shape.at(0), shape.at(1), 1, count_between(shape, 2, shape.size())};
  Node keys;
  set(keys, "size", op.integer("size", 0));
  for (const char* key : {"alpha", "beta", "bias"}) {
    if (op.attributes.contains(key)) set(keys, key, static_cast<float>(op.number(key, 0)));
  }
  add_layer(op, "lrn", {operand(op, 0, maps)}, keys, maps);
}

}  // namespace packsim::onnx_import
