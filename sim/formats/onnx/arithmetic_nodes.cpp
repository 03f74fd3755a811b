// ONNX's own nodes that compute.
#include <cmath>
#include <utility>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/einsum.h"
#include "sim/formats/onnx/expansions.h"
#include "sim/formats/onnx/shapes.h"

namespace packsim::onnx_import {
namespace {

// Between kinds of float, data keeps its 8 bits.
bool cast(Rewriter& r, const Op& node) {
  const Value& x = r.graph().input(node, 0);
  const Element to = element_numbered(node.integer("to", 0));
  if (to == Element::unknown || x.element == Element::unknown)
    throw Unsupported("with a type that packsim does not read");
  return (to == x.element || (is_real(to) && is_real(x.element))) && r.define(node, node.inputs[0]);
}

bool in_pairs(Rewriter& r, const Op& node) {
  const bool adds = node.is({"Sum", "Mean"});
  if (!adds && node.inputs.size() == 2) return false;
  std::string result = node.inputs.at(0);
  for (std::size_t i = 1; i < node.inputs.size(); ++i)
    result = r.op(adds ? "Add" : node.type, {result, node.inputs[i]});
  return r.define(
      node, node.type == "Mean" ? r.times(result, 1 / to_real(std::ssize(node.inputs))) : result);
}

// As an Add or a Mul, which the layer before may take as its bias or gain.
bool by_constant(Rewriter& r, const Op& node) {
  const Value& a = r.graph().input(node, 0);
  const Value& b = r.graph().input(node, 1);
  if (!is_data(a) || !b.constant() || b.count() == 1 || !is_real(b.element)) return false;
  const bool subtracts = node.type == "Sub";
  return r.define(node,
                  r.op(subtracts ? "Add" : "Mul",
                       {node.inputs[0], r.op(subtracts ? "Neg" : "Reciprocal", {node.inputs[1]})}));
}

// An input of the graph or a constant, as it is or dequantised.
bool could_be_weights(const Graph& graph, const std::string& value) {
  const Op& maker = graph.maker(value);
  const Value& stored = graph.values.at(maker.type == "DequantizeLinear" ? maker.inputs[0] : value);
  return stored.constant() || !stored.maker;
}

bool gemm(Rewriter& r, const Op& node) {
  const Graph& graph = r.graph();
  Shape order = all_axes(graph.shape(node, 0).size());
  require(!order.empty() && graph.shape(node, 1).size() == 2);
  const bool transposes = node.flag("transA") && order.size() > 1;
  if (transposes) std::swap(order.back(), order[order.size() - 2]);
  const std::string a = transposes
                            ? r.op("Transpose", {node.inputs[0]}, {{"perm", Attribute::of(order)}},
                                   node.name + ".transpose")
                            : node.inputs[0];
  const double alpha = graph.keeps_values() ? node.number("alpha", 1) : 1;
  const double beta = graph.keeps_values() ? node.number("beta", 1) : 1;
  std::string c = node.has_input(2) && beta != 0 ? r.times(node.inputs[2], beta) : "";
  std::string product;
  if (could_be_weights(graph, node.inputs[1])) {
    const bool is_bias = !c.empty() && alpha == 1 && could_be_weights(graph, c) &&
                         (r.shape(c).empty() || r.shape(c).back() == r.value(c).count());
    product = r.op("packsim.Linear", {a, node.inputs[1], is_bias ? std::exchange(c, "") : ""},
                   {{"transB", Attribute::of(node.integer("transB", 0))}});
  } else {
    product = r.op("MatMul", {a, node.flag("transB") ? r.op("Transpose", {node.inputs[1]}, {},
                                                            node.name + ".transpose")
                                                     : node.inputs[1]});
  }
  product = r.times(product, alpha);
  return r.define(node, c.empty() ? product : r.op("Add", {product, c}, {}, node.name + ".add"));
}

// The outer product of positions and frequencies is no work for an engine.
bool matmul(Rewriter& r, const Op& node) {
  const Graph& graph = r.graph();
  const Value& a = graph.input(node, 0);
  const Value& b = graph.input(node, 1);
  shapes::matmul(graph, node);
  const bool outer =
      a.shape.value().size() > 1 && b.shape.value().size() > 1 && a.shape.value().back() == 1;
  if (outer && !is_data(a) && !is_data(b) && graph.mode == Mode::structure)
    return r.define(node, r.op("Mul", node.inputs));
  const Op& maker = graph.maker(node.inputs[1]);
  const bool by_column = maker.type == "DequantizeLinear" && !quantization_of(graph, maker) &&
                         could_be_weights(graph, node.inputs[1]);
  return b.shape.value().size() == 2 && (b.constant() || by_column) &&
         r.define(node, r.op("packsim.Linear", node.inputs, node.attributes));
}

// In three dimensions, where the windows do not overlap: each position's product, put in its place.
bool volume_transpose(Rewriter& r, const Op& node) {
  const Shape x = r.graph().shape(node, 0);
  const Shape w = r.graph().shape(node, 1);
  if (x.size() != 5) return false;
  require(w.size() == 5 && w[0] == x[1]);
  const auto has = [&](const char* key, const Shape& usual) {
    return node.integers(key, usual) == usual;
  };
  if (node.integers("strides", Shape(3, 1)) != Shape(w.begin() + 2, w.end()) ||
      !has("pads", Shape(6)) || !has("dilations", Shape(3, 1)) ||
      !has("output_padding", Shape(3)) || !has("group", {1}) || !has("output_shape", {}))
    throw Unsupported("in three dimensions, unless its kernel is its stride");
  const std::string rows = r.transpose(node.inputs[0], {0, 2, 3, 4, 1});
  const std::string bias =
      node.has_input(2)
          ? r.reshape(r.op("Tile", {r.reshape(node.inputs[2], {w[1], 1})},
                           {{"repeats", Attribute::of(Shape{1, w[2] * w[3] * w[4]})}}),
                      {-1})
          : "";
  const std::string product =
      r.op("packsim.Linear", {rows, r.reshape(node.inputs[1], {w[0], -1}), bias});
  const std::string blocks = r.reshape(product, {x[0], x[2], x[3], x[4], w[1], w[2], w[3], w[4]});
  return r.define(node, r.reshape(r.transpose(blocks, {0, 4, 1, 5, 2, 6, 3, 7}),
                                  {x[0], w[1], x[2] * w[2], x[3] * w[3], x[4] * w[4]}));
}

// With time first, and with a first hidden state wherever there is a first cell state.
bool recurrent(Rewriter& r, const Op& node) {
  Op plain = node;
  if (node.has_input(6) && !node.has_input(5))
    plain.inputs[5] = r.filled(r.shape(node.inputs[6]), 0);
  const bool batch_first = node.flag("layout");
  if (!batch_first && plain.inputs == node.inputs) return false;
  plain.attributes.erase("layout");
  for (const std::size_t i : {0, 5, 6}) {
    if (batch_first && plain.has_input(i))
      plain.inputs[i] = r.transpose(plain.inputs[i], {1, 0, 2});
  }
  for (std::string& output : plain.outputs) output = r.fresh_name();
  r.add(plain);
  for (std::size_t i = 0; i < plain.outputs.size(); ++i)
    r.define(node,
             batch_first
                 ? r.transpose(plain.outputs[i], i == 0 ? Shape{2, 0, 1, 3} : Shape{1, 0, 2})
                 : plain.outputs[i],
             i);
  return true;
}

// Before opset 13 a row is all the axes from `axis` on.
bool softmax(Rewriter& r, const Op& node) {
  const Shape shape = r.graph().shape(node, 0);
  if (r.graph().opset >= 13 || node.integer("axis", 1) == -1) return false;
  const std::size_t axis = resolve_axis(node.integer("axis", 1), shape.size());
  Shape rows(shape.begin(), shape.begin() + axis);
  rows.push_back(count_between(shape, axis, shape.size()));
  return r.define(node, r.reshape(r.op(node.type, {r.reshape(node.inputs[0], rows)},
                                       {{"axis", Attribute::of(-1.0)}}),
                                  shape));
}

// The mean and the variance of each channel of x.
std::pair<std::string, std::string> channel_statistics(Rewriter& r, const std::string& x) {
  Shape axes{0};
  for (Index axis = 2; axis < std::ssize(r.shape(x)); ++axis) axes.push_back(axis);
  const auto mean_of = [&](const std::string& value) {
    return r.op("ReduceMean", {value}, {{"axes", Attribute::of(axes)}});
  };
  const std::string mean = mean_of(x);
  const std::string centred = r.op("Sub", {x, mean});
  return {r.reshape(mean, {-1}), r.reshape(mean_of(r.op("Mul", {centred, centred})), {-1})};
}

// As x * gain + shift. Training mode on a constant is how PyTorch standardises weights.
bool batch_norm(Rewriter& r, const Op& node) {
  const bool training = node.flag("training_mode") || node.has_output(1);
  if (training && !r.graph().input(node, 0).constant()) throw Unsupported("in training mode");
  if (!node.flag("spatial", true)) throw Unsupported("with statistics for each position");
  Shape each(std::max<std::size_t>(r.graph().shape(node, 0).size(), 2) - 1, 1);
  each[0] = r.graph().shape(node, 0).at(1);
  const auto [mean, variance] = training ? channel_statistics(r, node.inputs[0])
                                         : std::pair(node.inputs.at(3), node.inputs.at(4));
  const std::string deviation =
      r.op("Sqrt", {r.plus(variance, r.scalar(node.number("epsilon", 1e-5)))});
  const std::string gain = r.op("Div", {node.inputs[1], deviation});
  const std::string shift = r.op("Sub", {node.inputs[2], r.op("Mul", {mean, gain})});
  const std::string scaled =
      r.op("Mul", {node.inputs[0], r.reshape(gain, each)}, {}, node.name + ".gain");
  return r.define(node, r.plus(scaled, r.reshape(shift, each)));
}

// Opset 18 has a weight and a bias for each group, and later ones for each channel.
bool group_norm(Rewriter& r, const Op& node) {
  const Index channels = r.graph().shape(node, 0).at(1);
  const Index groups = node.integer("num_groups", 0);
  require(groups >= 1 && channels % groups == 0);
  std::vector<std::string> inputs = node.inputs;
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    if (!node.has_input(i) || r.value(inputs[i]).count() == channels) continue;
    inputs[i] = r.reshape(r.op("Tile", {r.reshape(inputs[i], {groups, 1})},
                               {{"repeats", Attribute::of(Shape{1, channels / groups})}}),
                          {channels});
  }
  return inputs != node.inputs && r.define(node, r.like(node, inputs));
}

// Weights and biases that are computed, or that are not one for each column, follow the norm.
bool row_norm(Rewriter& r, const Op& node) {
  const Shape& shape = r.graph().shape(node, 0);
  const std::size_t axis = resolve_axis(node.integer("axis", -1), shape.size());
  const Shape row = with_rank({shape.begin() + axis, shape.end()}, shape.size());
  const auto fits = [&](std::size_t i) {
    return !node.has_input(i) || (could_be_weights(r.graph(), node.inputs[i]) &&
                                  with_rank(r.shape(node.inputs[i]), shape.size()) == row);
  };
  if (fits(1) && fits(2) && !node.has_output(1) && !node.has_output(2)) return false;
  if (fits(1) && fits(2)) return r.define(node, r.like(node, node.inputs));
  const std::string plain = r.like(node, {node.inputs[0]});
  return r.define(node, r.plus(node.has_input(1) ? r.op("Mul", {plain, node.inputs[1]}) : plain,
                               node.input_or_none(2)));
}

// The L2 norm is the root mean square, but for a factor.
bool lp_norm(Rewriter& r, const Op& node) {
  const std::string& x = node.inputs.at(0);
  const auto axis = static_cast<Index>(resolve_axis(node.integer("axis", -1), r.shape(x).size()));
  if (node.integer("p", 2) == 1)
    return r.define(node, r.op("Div", {x, r.op("ReduceL1", {x}, {{"axes", Attribute::of(axis)}})}));
  require(node.integer("p", 2) == 2);
  Shape order = all_axes(r.shape(x).size());
  std::swap(order[axis], order.back());
  const Index length = r.shape(x)[axis];
  const std::string gains = r.filled_in_8_bits(length, 1 / std::sqrt(to_real(length)));
  return r.define(node, r.transpose(r.op("RMSNormalization", {r.transpose(x, order), gains},
                                         {{"epsilon", Attribute::of(0.0)}}),
                                    order));
}

// The logarithm of a sum of exponentials is the largest element, less its logarithmic share.
bool log_sum(Rewriter& r, const Op& node) {
  const auto reduced = [&](const char* type, const std::string& x) {
    return r.op(type, {x, node.input_or_none(1)}, node.attributes);
  };
  const std::string& x = node.inputs.at(0);
  if (node.type == "ReduceLogSum") return r.define(node, r.op("Log", {reduced("ReduceSum", x)}));
  const std::vector<bool> along = reduced_axes(r.graph(), node);
  const std::size_t kept = std::ranges::count(along, false);
  const std::string moved = r.transpose(x, with_last(along));
  const std::string rows = r.reshape(moved, {count_between(r.shape(moved), 0, kept),
                                             count_between(r.shape(moved), kept, along.size())});
  const auto largest = [&](const std::string& value) {
    return r.op("ReduceMax", {value}, {{"axes", Attribute::of(-1.0)}});
  };
  const std::string top = largest(rows);
  const std::string share = largest(r.op("LogSoftmax", {rows}, {{"axis", Attribute::of(-1.0)}}));
  return r.define(node, r.reshape(r.op("Sub", {top, share}), shapes::reduce(r.graph(), node)[0]));
}

}  // namespace

Expansions arithmetic_nodes() {
  const auto cast_like = [](Rewriter& r, const Op& node) {
    return r.define(node, r.cast(node.inputs.at(0), r.graph().input(node, 1).element));
  };
  const auto instance_norm = [](Rewriter& r, const Op& node) {
    Attributes attributes = node.attributes;
    attributes["num_groups"] = Attribute::of(r.graph().shape(node, 0).at(1));
    return r.define(node, r.op("GroupNormalization", node.inputs, attributes));
  };
  constexpr auto kReduce = "axes keepdims noop_with_empty_axes";
  return {{"Cast", cast},
          {"CastLike", cast_like, "saturate round_mode"},
          {"Sum", in_pairs, ""},
          {"Mean", in_pairs, ""},
          {"Max", in_pairs},
          {"Min", in_pairs},
          {"Sub", by_constant},
          {"Div", by_constant},
          {"Gemm", gemm, "alpha beta transA transB"},
          {"MatMul", matmul},
          {"Einsum", expand_einsum, "equation"},
          {"ConvTranspose", volume_transpose},
          {"LSTM", recurrent},
          {"GRU", recurrent},
          {"Softmax", softmax},
          {"LogSoftmax", softmax},
          {"BatchNormalization", batch_norm, "epsilon momentum spatial training_mode is_test"},
          {"InstanceNormalization", instance_norm, "epsilon"},
          {"GroupNormalization", group_norm},
          {"LayerNormalization", row_norm},
          {"RMSNormalization", row_norm},
          {"LpNormalization", lp_norm, "axis p"},
          {"ReduceLogSum", log_sum, kReduce},
          {"ReduceLogSumExp", log_sum, kReduce}};
}

}  // namespace packsim::onnx_import
