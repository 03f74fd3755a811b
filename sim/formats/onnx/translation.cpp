#include "sim/formats/onnx/translation.h"

#include <cmath>
#include <numeric>

#include "models/tensor/axes.h"
#include "sim/formats/onnx/operators.h"

namespace packsim::onnx_import {

Translation::Translation(Graph& graph, Draft& draft, std::optional<Shape> lengths)
    : graph_(graph), draft_(draft), lengths_(std::move(lengths)) {
  const auto first = std::ranges::find(graph.ops, "SelfAttention", &Op::type);
  if (first == graph.ops.end()) return;
  dense_tokens_ = graph.shape(*first, 0)[0];
  tokens_ = lengths_ ? std::reduce(lengths_->begin(), lengths_->end()) : dense_tokens_;
}

void Translation::translate(const Op& op) {
  const OperatorRow* row = find_operator(op.type);
  if (row == nullptr || row->translate == nullptr) throw Unsupported("");
  // An operator before this one is unsupported, and that is what the user has to hear of.
  if (std::ranges::any_of(op.inputs, [&](const std::string& name) {
        return !name.empty() && !graph_.values.at(name).shape;
      }))
    return;
  // If its own shape is not known, the rule throws the reason.
  if (!graph_.values.at(op.outputs[0]).shape) row->shapes(graph_, op);
  (this->*row->translate)(op);
}

void Translation::finish(const Op& op, const std::string& output) {
  const Source from = draft_.source(output);
  const Shape& shape = graph_.values.at(output).shape.value();
  if (from.layer &&
      (op.integer("sums", 0) != 0 || element_count(from.stored) != element_count(shape)))
    return;
  const Node result = draft_.operand(op, output, shape);
  if (result.is_scalar()) return;
  Node keys;
  set(keys, "op", "reshape");
  set(keys, "input", result);
  set(keys, "shape", Shape{-1});
  if (!shape.empty()) set(keys, "shape", shape);
  draft_.add(op, keys, shape);
}

bool Translation::holds_tokens(const Shape& shape) const {
  return dense_tokens_ > 0 && shape.size() >= 2 &&
         element_count({shape.begin(), shape.end() - 1}) == dense_tokens_;
}

Shape Translation::stored_shape(const Shape& shape) const {
  return holds_tokens(shape) ? Shape{tokens_, shape.back()} : shape;
}

Node Translation::begin(const Op& op, const char* kind, const Shape& input) {
  Node keys;
  set(keys, "op", kind);
  set(keys, "input", draft_.operand(op, op.inputs.at(0), input));
  return keys;
}

void Translation::pass(const Op& op) {
  if (element_count(graph_.output_shape(op)) != element_count(graph_.shape(op, 0)))
    throw Unsupported("where it changes the number of elements");
  if (op.type == "Pad" && std::ranges::any_of(graph_.setting(op, "pads", 1).value_or(Numbers{}),
                                              [](double pad) { return pad != 0; }))
    throw Unsupported("where it moves the elements");
  if (op.type == "Cast" && draft_.quantised() && graph_.input(op, 0).element != Element::real)
    throw Unsupported("from integers, as in dynamic quantisation");
  draft_.alias(op);
}

void Translation::activate(const Op& op) {
  const char* activation = op.type == "Gelu" ? "gelu" : "relu";
  if (op.type == "Clip") {
    const double high = graph_.setting(op, "max", 2).value_or(Numbers{INFINITY}).at(0);
    if (graph_.setting(op, "min", 1) != Numbers{0} || (high != 6 && high < 1e30))
      throw Unsupported("with other bounds than those of ReLU and ReLU6");
    if (high == 6) activation = "relu6";
  }
  Node* before = draft_.open_layer(op.inputs.at(0), "activation");
  if (before != nullptr && before->find("activation") == nullptr) {
    set(*before, "activation", activation);
    return draft_.alias(op);
  }
  Node keys = begin(op, op.type == "Gelu" ? "gelu" : "rescale");
  if (op.type != "Gelu") set(keys, "activation", activation);
  end(op, keys);
}

// In a float model a constant joins the layer before as its bias or gain, and a scalar factor only
// changes a scale that packsim chooses anyway.
bool Translation::absorb(const Op& op, std::size_t variable) {
  const Shape& shape = graph_.shape(op, variable);
  const Shape& other = graph_.shape(op, 1 - variable);
  const bool scales = op.is({"Mul", "Div"});
  if (draft_.quantised() || !draft_.is_constant(op.inputs[1 - variable]) ||
      shape != graph_.output_shape(op) || (op.type == "Div" && variable == 1))
    return false;
  if (scales && element_count(other) == 1) return true;
  Node* before = draft_.open_layer(op.inputs[variable], "bias");
  if (before == nullptr || before->find("activation") != nullptr || shape.empty()) return false;
  const std::string kind = before->require("op").scalar;
  const Shape stored = draft_.source(op.inputs[variable]).stored;
  const std::size_t from_the_end = kind == "conv" ? shape.size() - 1 : 1;
  const Index channels = kind == "conv" ? stored[1] : stored.back();
  if (from_the_end == 0 || other.size() < from_the_end ||
      other[other.size() - from_the_end] != channels || element_count(other) != channels)
    return false;
  if (!scales) set(*before, "bias", true);
  std::erase_if(before->items, [](const Node& key) { return key.key == "affine"; });
  return true;
}

void Translation::combine(const Op& op) {
  if (op.inputs.size() == 1) return draft_.alias(op);
  if (op.inputs.size() != 2) throw Unsupported("of more than two tensors");
  for (const std::size_t variable : {0, 1}) {
    if (absorb(op, variable)) return draft_.alias(op, variable);
  }
  // Generated values have no sign to keep, and a generated divisor is as good as its reciprocal.
  if (op.is({"Sub", "Div"}) &&
      (draft_.quantised() || (op.type == "Div" && !draft_.is_constant(op.inputs[1]))))
    throw Unsupported(draft_.quantised() ? "in a quantised model" : "by a computed tensor");
  const Shape& output = graph_.output_shape(op);
  const auto fits_tokens = [&](std::size_t i) {
    const Shape& shape = graph_.shape(op, i);
    return holds_tokens(shape) || draft_.is_constant(op.inputs[i]);
  };
  const bool tokens = holds_tokens(output) && fits_tokens(0) && fits_tokens(1);
  std::vector<Node> inputs;
  for (const std::size_t i : {0, 1}) {
    Shape shape = graph_.shape(op, i);
    if (tokens)
      shape = shape.empty() || element_count(shape) == shape.back() ? Shape{element_count(shape)}
                                                                    : Shape{tokens_, shape.back()};
    if (tokens && holds_tokens(graph_.shape(op, i))) shape = stored_shape(graph_.shape(op, i));
    inputs.push_back(draft_.operand(op, op.inputs[i], shape));
  }
  Node keys;
  set(keys, "op", op.is({"Mul", "Div"}) ? "mul" : "add");
  set(keys, "input", inputs);
  draft_.add(op, keys, tokens ? stored_shape(output) : output);
}

// As x * gain + shift, which a float model's convolution then absorbs.
void Translation::normalise_batch(const Op& op) {
  const Shape shape = graph_.shape(op, 0);
  Shape each(std::max<std::size_t>(shape.size(), 2) - 1, 1);
  each[0] = shape.at(1);
  const auto constant = [&](bool shift) {
    std::string name = op.outputs[0] + (shift ? " (shift)" : " (gain)");
    graph_.values[name] = {each, Element::real,
                           [&graph = graph_, op, shift] {
                             Numbers gains = graph.setting(op, "scale", 1).value();
                             const std::array rest{graph.setting(op, "B", 2).value(),
                                                   graph.setting(op, "mean", 3).value(),
                                                   graph.setting(op, "variance", 4).value()};
                             for (std::size_t c = 0; c < gains.size(); ++c) {
                               gains[c] /= std::sqrt(rest[2].at(c) + op.number("epsilon", 1e-5));
                               if (shift) gains[c] = rest[0].at(c) - rest[1].at(c) * gains[c];
                             }
                             return gains;
                           },
                           true};
    return name;
  };
  const std::string scaled = op.outputs[0] + " (scaled)";
  graph_.values[scaled] = {shape};
  combine({"Mul", op.name + ".gain", {op.inputs[0], constant(false)}, {scaled}});
  combine({"Add", op.name, {scaled, constant(true)}, op.outputs});
}

void Translation::normalise_rows(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  if (resolve_axis(op.integer("axis", -1), shape.size()) + 1 != shape.size())
    throw Unsupported("over several axes");
  Node keys = begin(op, "layernorm");
  set(keys, "epsilon", static_cast<float>(op.number("epsilon", 1e-5)));
  if (!op.has_input(1)) set(keys, "affine", false);
  if (op.has_input(1) && draft_.quantised())
    set(keys, "weights", draft_.weights(op.inputs[1], {shape.back()}, false));
  if (op.has_input(2)) {
    // Fine enough for any bias, and wide enough for one of 30,000.
    constexpr double kLsb = 0x1p-16;
    Node bias = draft_.bias(op.inputs[2], shape.back(), {kLsb});
    if (bias.is_map()) set(bias, "scale", kLsb);
    set(keys, "bias", bias);
  }
  end(op, keys);
}

void Translation::softmax(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const std::size_t axis =
      resolve_axis(op.integer("axis", graph_.opset < 13 ? 1 : -1), shape.size());
  const Index row = element_count({shape.begin() + axis, shape.end()});
  if (axis + 1 == shape.size()) return void(end(op, begin(op, "softmax")));
  // Before opset 13 the row is all axes from that one on.
  if (graph_.opset >= 13 && row != shape[axis])
    throw Unsupported("along another axis than the last");
  const Shape rows{element_count({shape.begin(), shape.begin() + axis}), row};
  draft_.add(op, begin(op, "softmax", rows), rows);
}

void Translation::concatenate(const Op& op) {
  std::vector<Node> inputs;
  for (std::size_t i = 0; i < op.inputs.size(); ++i)
    inputs.push_back(draft_.operand(op, op.inputs[i], graph_.shape(op, i)));
  Node keys;
  set(keys, "op", "concat");
  set(keys, "input", inputs);
  set(keys, "axis", op.integer("axis", 1));
  draft_.add(op, keys, graph_.output_shape(op));
}

void Translation::transpose(const Op& op) {
  const Shape& shape = graph_.shape(op, 0);
  const Shape axes = permutation_of(op, shape.size());
  // Around attention, the order of tokens and heads is only the exporter's.
  const bool of_tokens = dense_tokens_ > 0 && element_count(shape) % dense_tokens_ == 0 &&
                         !axes.empty() && axes.back() + 1 == std::ssize(axes);
  if (of_tokens || std::ranges::is_sorted(axes)) return draft_.alias(op);
  Node keys = begin(op, "transpose", shape);
  set(keys, "axes", axes);
  draft_.add(op, keys, graph_.output_shape(op)).stated.quantization =
      draft_.source(op.inputs[0]).stated.quantization;
}

void Translation::quantise(const Op& op) {
  if (op.integer("block_size", 0) != 0) throw Unsupported("in blocks");
  const bool packs = op.type == "QuantizeLinear";
  Source from = draft_.source(op.inputs.at(0));
  const Numbers scales = graph_.setting(op, "scale", 1).value();
  const Numbers zero_points = graph_.setting(op, "zero point", 2).value_or(Numbers{0});
  const Element element = graph_.values.at(packs ? op.outputs[0] : op.inputs[0]).element;
  const bool bias = element == Element::int32 && !from.layer;
  const Quantization q{
      bias ? Type::int32 : type_of(element), scales.at(0),
      static_cast<std::int32_t>(std::clamp<Index>(to_index(zero_points.at(0)), -999, 999))};
  if (!from.layer && (!from.stated.quantization || from.stated.quantization == q)) {
    from.stated.quantization = q;
    from.stated.scales = scales;
    from.stated.zero_points = zero_points;
    from.stated.axis = std::max(scales.size(), zero_points.size()) > 1
                           ? resolve_axis(op.integer("axis", 1), graph_.shape(op, 0).size())
                           : 0;
    if (zero_points.size() > 1) from.stated.scales.resize(zero_points.size(), q.scale);
    return draft_.alias(op, from);
  }
  if (scales.size() > 1 || zero_points.size() > 1)
    throw Unsupported("of an activation, by channel");
  if (from.stated.quantization == q) return draft_.alias(op);
  if (!packs) throw Unsupported("with another scale than its input was quantised with");
  Node output;
  set_quantization(output, q);
  if (Node* before = draft_.open_layer(op.inputs[0], "output")) {
    set(*before, "output", output);
    from.stated.quantization = q;
    return draft_.alias(op, from);
  }
  const Shape shape = from.layer ? from.stored : graph_.shape(op, 0);
  Node keys = begin(op, "rescale", shape);
  set(keys, "output", output);
  draft_.add(op, keys, shape).stated.quantization = q;
}

}  // namespace packsim::onnx_import
