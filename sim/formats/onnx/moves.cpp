// The part of Translation for operators that move elements, and so keep their scale.
#include <cmath>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {

void Translation::add_move(const Op& op, std::string kind, Node keys, const Shape& input,
                           const Shape& output) {
  Source from = draft_.source(op.inputs[0]);
  Type widest = Type::int32;
  if (kind == "maxpool" || kind == "resize")
    widest = kind == "maxpool" && input.size() == 4 ? Type::int16 : Type::int8;
  const bool narrows =
      (from.int32 && widest != Type::int32) || (from.has_16_bits() && widest == Type::int8);
  const Takes takes = narrows ? Takes::bytes : Takes::stored;
  LayerInput moved = draft_.operand(op, from, op.inputs[0], input, takes);
  moved.widest = widest;
  if (narrows && from.has_16_bits()) from.meaning = from.label = in_8_bits(from.meaning.value());
  Source made = draft_.layer(op, std::move(kind), {moved}, std::move(keys), output);
  made.meaning = from.meaning;
  made.label = from.label_or_meaning();
  made.int32 = from.int32 && takes == Takes::stored;
  draft_.set_source(op.outputs[0], made);
}

// Around self-attention, the order of the tokens is only the exporter's.
void Translation::transpose(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const Shape axes = permutation_of(op, shape.size());
  if (shape.size() >= 3 && shape[0] * shape[1] == dense_tokens_ && axes[0] == 1 && axes[1] == 0 &&
      std::is_sorted(axes.begin() + 2, axes.end()))
    return draft_.set_source(op.outputs[0], draft_.source(op.inputs[0]));
  Node keys;
  set(keys, "axes", axes);
  add_move(op, "transpose", keys, shape, graph_.output_shape(op));
}

// Parts that agree keep their scale.
void Translation::concatenate(const Op& op) {
  const Source first = draft_.source(op.inputs[0]);
  const bool alike =
      first.meaning &&
      std::ranges::all_of(op.inputs,
                          [&](const std::string& input) {
                            const Source part = draft_.source(input);
                            return part.meaning == first.meaning &&
                                   part.label_or_meaning() == first.label_or_meaning();
                          }) &&
      draft_.wanted(op.outputs[0]).value_or(*first.meaning) == first.meaning;
  std::vector<LayerInput> inputs;
  for (std::size_t i = 0; i < op.inputs.size(); ++i)
    inputs.push_back(operand(op, i, graph_.shape(op, i), alike ? Takes::stored : Takes::any_width));
  Node keys;
  set(keys, "axis", op.integer("axis", 1));
  if (!alike) return add_layer(op, "concat", inputs, keys, graph_.output_shape(op));
  Source made =
      draft_.layer(op, "concat", inputs, keys, graph_.output_shape(op), first.label_or_meaning());
  made.meaning = first.meaning;
  draft_.set_source(op.outputs[0], made);
}

void Translation::slice(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const std::vector<AxisCut> cuts = cuts_of(graph_, op);
  std::map<std::string, Shape> lists;
  for (Index axis = 0; axis < std::ssize(shape); ++axis) {
    const auto [first, count, step] = cuts[axis];
    if (count == shape[axis] && step == 1) continue;
    const Index end = first + (count - 1) * step + (step > 0 ? 1 : -1);
    lists["axes"].push_back(axis);
    lists["starts"].push_back(first);
    lists["ends"].push_back(end < 0 ? -shape[axis] - 1 : end);
    lists["steps"].push_back(step);
  }
  Node keys;
  for (const char* key : {"axes", "starts", "ends"}) set(keys, key, lists[key]);
  if (lists["steps"] != Shape(lists["steps"].size(), 1)) set(keys, "steps", lists["steps"]);
  add_move(op, "slice", keys, shape, graph_.output_shape(op));
}

// One index is a slice, which may be a view.
void Translation::gather(const Op& op) {
  constexpr Index kMostIndices = 1 << 20;
  if (graph_.input(op, 1).count() > kMostIndices) throw Unsupported("with over 2^20 indices");
  const Shape& shape = graph_.shape(op, 0);
  const std::size_t axis = resolve_axis(op.integer("axis", 0), shape.size());
  Shape indices = graph_.integers(op, "indices", 1).value();
  for (Index& index : indices) {
    require(index >= -shape[axis] && index < shape[axis]);
    index += index < 0 ? shape[axis] : 0;
  }
  Shape output = shape;
  output[axis] = std::ssize(indices);
  Node keys;
  if (indices.size() == 1) {
    set(keys, "axes", std::array{axis});
    set(keys, "starts", indices);
    set(keys, "ends", Shape{indices[0] + 1});
  } else {
    set(keys, "axis", axis);
    set(keys, "indices", indices);
  }
  add_move(op, indices.size() == 1 ? "slice" : "gather", keys, shape, output);
}

// A constant that the input's scale cannot hold needs the output's scale first.
void Translation::pad(const Op& op) {
  const Pad pad = pad_of(graph_, op);
  Node keys;
  set(keys, "pads", pad.pads);
  if (pad.mode != Pad::Mode::constant) set(keys, "mode", Pad::kModes[static_cast<int>(pad.mode)]);
  if (pad.mode != Pad::Mode::constant || !graph_.keeps_values())
    return add_move(op, "pad", keys, graph_.shape(op, 0), graph_.output_shape(op));
  Op padding = op;
  Source from = draft_.source(op.inputs[0]);
  const std::optional<Quantization> wanted = draft_.wanted(op.outputs[0]);
  const bool exact = from.meaning
                         ? std::abs((pad.stored_value(*from.meaning) - from.meaning->zero_point) -
                                    pad.value / from.meaning->scale) < 1e-3
                         : pad.value == 0;
  if (!exact && wanted && wanted != from.meaning) {
    from = draft_.rescaled(op, op.inputs[0], *wanted);
    padding.inputs[0] = op.outputs[0];
    draft_.set_source(op.outputs[0], from);
  } else if (!exact && !wanted) {
    graph_.departs(op, "its value is rounded to its input's scale");
  }
  double value = std::isnan(pad.value) ? 0 : std::clamp(pad.value, -1e29, 1e29);
  if (from.meaning) {
    const Quantization label = from.label.value_or(*from.meaning);
    value = label.scale * (Pad{.value = value}.stored_value(*from.meaning) - label.zero_point);
  }
  if (value != 0) set(keys, "value", value);
  add_move(padding, "pad", keys, graph_.shape(op, 0), graph_.output_shape(op));
}

void Translation::repeat(const Op& op) {
  const Shape& output = graph_.output_shape(op);
  const bool tiles = op.type == "Tile";
  Node keys;
  set(keys, tiles ? "repeats" : "shape",
      tiles ? graph_.integers(op, "repeats", 1).value() : output);
  add_move(op, tiles ? "tile" : "expand", keys, graph_.shape(op, 0), output);
}

void Translation::shuffle(const Op& op) {
  Node keys;
  set(keys, "blocksize", op.integer("blocksize", 1));
  if (op.word("mode", {"DCR", "CRD"}) == "CRD") set(keys, "mode", "crd");
  add_move(op, op.type == "DepthToSpace" ? "depth_to_space" : "space_to_depth", keys,
           graph_.shape(op, 0), graph_.output_shape(op));
}

void Translation::resize(const Op& op) {
  const Resizing resizing = resizing_of(graph_, op);
  const Shape& input = graph_.shape(op, 0);
  if (input.size() != 4 || resizing.changes(0, input) || resizing.changes(1, input))
    throw Unsupported("of a constant that is too large to fold");
  Node keys;
  set(keys, "sizes", std::array{resizing.sizes[2], resizing.sizes[3]});
  set(keys, "scales", std::array{resizing.factors[2], resizing.factors[3]});
  set(keys, "coordinates", Resize::kCoordinateNames[static_cast<int>(resizing.op.coordinates)]);
  if (resizing.op.linear) {
    set(keys, "mode", "linear");
    return add_mean(op, "resize", keys, input, resizing.sizes);
  }
  set(keys, "nearest_mode", Resize::kRoundingNames[static_cast<int>(resizing.op.rounding)]);
  add_move(op, "resize", keys, input, resizing.sizes);
}

}  // namespace packsim::onnx_import
