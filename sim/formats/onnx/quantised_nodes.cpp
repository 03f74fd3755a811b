// Quantised nodes, as their plain forms between DequantizeLinear and QuantizeLinear.
#include <numeric>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/expansions.h"

namespace packsim::onnx_import {
namespace {

std::string as_float(Rewriter& r, const std::string& value) {
  return r.cast(value, Element::float32);
}

// Where only the structure counts there is nothing to do. Data has one scale, so several become a
// product with them.
bool quantiser(Rewriter& r, const Op& node) {
  const Graph& graph = r.graph();
  const std::string& x = node.inputs.at(0);
  if (!graph.keeps_values()) return r.define(node, as_float(r, x));
  const Value& value = r.value(x);
  if (!has_several_scales(graph, node) || !is_data(value) || !value.maker ||
      node.flag("block_size"))
    return false;
  const auto along_axis = [&](std::size_t i) {
    Shape shape(r.shape(x).size(), 1);
    shape[resolve_axis(node.integer("axis", 1), shape.size())] = -1;
    return node.has_input(i) ? r.reshape(as_float(r, node.inputs[i]), shape) : r.scalar(0);
  };
  if (node.type == "DequantizeLinear")
    return r.define(node,
                    r.op("Mul", {r.op("Sub", {as_float(r, x), along_axis(2)}), along_axis(1)}));
  const std::string steps = r.plus(r.op("Div", {x, along_axis(1)}), along_axis(2));
  return r.define(
      node, r.like(node, {steps, r.scalar(1),
                          node.has_input(2) ? r.scalar(0, graph.input(node, 2).element) : ""}));
}

// Input `first` of the node, which its scale and zero point follow.
std::string real_operand(Rewriter& r, const Op& node, std::size_t first, Index axis = 0) {
  return r.op("DequantizeLinear",
              {node.inputs.at(first), node.inputs.at(first + 1), node.input_or_none(first + 2)},
              {{"axis", Attribute::of(axis)}});
}

// By the scale at input `first`. Without a zero point, the type is that of `like`.
bool define_quantised(Rewriter& r, const Op& node, const std::string& real, std::size_t first,
                      std::size_t like = 0) {
  const std::string zero = node.has_input(first + 1)
                               ? node.inputs[first + 1]
                               : r.scalar(0, r.graph().input(node, like).element);
  return r.define(node, r.op("QuantizeLinear", {real, node.inputs.at(first), zero}));
}

// A bias is in the sums' LSBs: those of inputs 1 and 4.
std::string real_bias(Rewriter& r, const Op& node, std::size_t input) {
  if (!node.has_input(input)) return "";
  const std::string scale = r.op("Mul", {node.inputs.at(1), node.inputs.at(4)});
  return r.op("DequantizeLinear", {node.inputs[input], scale}, {{"axis", Attribute::of(-1.0)}});
}

std::string on_maps(Rewriter& r, const Op& node, const std::string& type,
                    std::vector<std::string> inputs, bool channels_last) {
  Attributes attributes = node.attributes;
  attributes.erase("channels_last");
  if (!channels_last) return r.op(type, std::move(inputs), attributes);
  Shape order(r.shape(inputs.at(0)).size());
  require(order.size() >= 3);
  std::iota(order.begin() + 1, order.end(), 0);
  order[1] = std::ssize(order) - 1;
  inputs[0] = r.transpose(inputs[0], order);
  return r.transpose(r.op(type, std::move(inputs), attributes), inverse_of(order));
}

bool integer_product(Rewriter& r, const Op& node) {
  const bool conv = node.type == "ConvInteger";
  std::vector<std::string> operands;
  for (const std::size_t i : {0, 1}) {
    const Index axis = conv ? 0 : i == 0 ? -2 : -1;
    operands.push_back(r.op("DequantizeLinear",
                            {node.inputs.at(i), r.scalar(1), node.input_or_none(i + 2)},
                            {{"axis", Attribute::of(axis)}}));
  }
  Attributes attributes = node.attributes;
  if (r.graph().keeps_values()) attributes["sums"] = Attribute::of(1.0);
  return r.define(node, r.op(conv ? "Conv" : "MatMul", operands, attributes));
}

bool linear_conv(Rewriter& r, const Op& node) {
  const std::vector inputs{real_operand(r, node, 0), real_operand(r, node, 3),
                           real_bias(r, node, 8)};
  return define_quantised(r, node, on_maps(r, node, "Conv", inputs, node.flag("channels_last")), 6);
}

bool linear_matmul(Rewriter& r, const Op& node) {
  return define_quantised(
      r, node, r.op("MatMul", {real_operand(r, node, 0, -2), real_operand(r, node, 3, -1)}), 6);
}

// Its alpha scales the bias too. Without an output's scale it gives floats.
bool linear_gemm(Rewriter& r, const Op& node) {
  Attributes attributes = node.attributes;
  attributes["beta"] = Attribute::of(node.number("alpha", 1));
  const std::string product =
      r.op("Gemm",
           {real_operand(r, node, 0), real_operand(r, node, 3, node.flag("transB") ? 0 : 1),
            real_bias(r, node, 6)},
           attributes);
  return node.has_input(7) ? define_quantised(r, node, product, 7) : r.define(node, product);
}

std::string plain_type(const Op& node) {
  return node.type.substr(std::string_view("QLinear").size());
}

bool linear_pair(Rewriter& r, const Op& node) {
  return define_quantised(
      r, node, r.op(plain_type(node), {real_operand(r, node, 0), real_operand(r, node, 3)}), 6);
}

bool linear_where(Rewriter& r, const Op& node) {
  return define_quantised(
      r, node,
      r.op("Where", {node.inputs.at(0), real_operand(r, node, 1), real_operand(r, node, 4)}), 7, 1);
}

bool linear_concat(Rewriter& r, const Op& node) {
  std::vector<std::string> parts;
  for (std::size_t i = 2; i < node.inputs.size(); i += 3) parts.push_back(real_operand(r, node, i));
  return define_quantised(r, node, r.op("Concat", parts, node.attributes), 0, 2);
}

bool linear_single(Rewriter& r, const Op& node) {
  return define_quantised(
      r, node,
      on_maps(r, node, plain_type(node), {real_operand(r, node, 0)}, node.flag("channels_last")),
      3);
}

// It has an opset of its own, which says what a row is.
bool linear_softmax(Rewriter& r, const Op& node) {
  const Shape shape = r.graph().shape(node, 0);
  const std::size_t axis = resolve_axis(node.integer("axis", -1), shape.size());
  const std::size_t end = node.integer("opset", 13) < 13 ? shape.size() : axis + 1;
  const Shape around{count_between(shape, 0, axis), count_between(shape, axis, end),
                     count_between(shape, end, shape.size())};
  const std::string rows = r.transpose(r.reshape(real_operand(r, node, 0), around), {0, 2, 1});
  const std::string shares = r.op("Softmax", {rows}, {{"axis", Attribute::of(-1.0)}});
  return define_quantised(r, node, r.reshape(r.transpose(shares, {0, 2, 1}), shape), 3);
}

// A matrix of unsigned integers of 4 or 8 bits, from one whose rows are packed and padded.
std::string unpacked_rows(Rewriter& r, const Value& packed, const Shape& shape, Index bits) {
  require(packed.count() % shape[0] == 0 && packed.count() / shape[0] * 8 >= shape[1] * bits);
  std::string name = r.constant({1}, {0}, bits == 4 ? Element::uint4 : Element::uint8);
  Value& rows = r.graph().values.at(name);
  rows.shape = shape;
  rows.numbers = [packed, shape, bits] {
    Numbers all = packed.numbers();
    if (bits == 4) all = nibbles_of(all, Element::uint4, 2 * std::ssize(all));
    const Index pitch = std::ssize(all) / shape[0];
    for (Index i = 0; i < element_count(shape); ++i)
      all[i] = all[i / shape[1] * pitch + i % shape[1]];
    all.resize(element_count(shape));
    return all;
  };
  return name;
}

// Its inputs: A, the packed weights, their scales and zero points, an order of the groups, a bias.
bool product_with_packed_weights(Rewriter& r, const Op& node) {
  const Graph& graph = r.graph();
  const Index bits = node.integer("bits", 4);
  const Index block = node.integer("block_size", 0);
  const Shape shape{node.integer("N", 0), node.integer("K", 0)};
  require(block > 0 && shape[0] > 0 && shape[1] > 0 && checked_count(shape) > 0);
  if (bits != 4 && bits != 8) throw Unsupported("with other than 4 or 8 bits");
  for (const std::size_t i : {1, 3}) {
    if (node.has_input(i) &&
        !(graph.input(node, i).constant() && graph.input(node, i).element == Element::uint8))
      throw Unsupported("with weights or zero points that are no constants of uint8");
  }
  if (node.has_input(4)) throw Unsupported("with groups in another order");
  const Shape blocks{shape[0], ceil_div(shape[1], block)};
  const std::string zero_points =
      node.has_input(3)
          ? unpacked_rows(r, graph.input(node, 3), blocks, bits)
          : r.op("Expand",
                 {r.scalar(bits == 4 ? 8 : 128, bits == 4 ? Element::uint4 : Element::uint8)},
                 {{"shape", Attribute::of(blocks)}});
  const std::string weights =
      r.op("DequantizeLinear",
           {unpacked_rows(r, graph.input(node, 1), shape, bits),
            r.reshape(node.inputs.at(2), blocks), zero_points},
           {{"axis", Attribute::of(1.0)}, {"block_size", Attribute::of(block)}});
  return r.define(node, r.op("packsim.Linear", {node.inputs.at(0), weights, node.input_or_none(5)},
                             {{"transB", Attribute::of(1.0)}}));
}

template <std::size_t kBias>
bool product_in_floats(Rewriter& r, const Op& node) {
  if (r.graph().keeps_values()) throw Unsupported("outside a dynamically quantised model");
  return r.define(
      node, r.plus(r.op("MatMul", {as_float(r, node.inputs.at(0)), as_float(r, node.inputs.at(1))}),
                   node.input_or_none(kBias)));
}

}  // namespace

Expansions quantised_nodes() {
  constexpr auto kPoolKeys =
      "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides";
  const auto dynamic = [](Rewriter& r, const Op& node) {
    r.define(node, r.scalar(1), 1);
    r.define(node, r.scalar(0, Element::uint8), 2);
    return r.define(node, node.inputs.at(0));
  };
  const auto channels_last_pool = [](Rewriter& r, const Op& node) {
    return r.define(node, on_maps(r, node, "MaxPool", node.inputs, true));
  };
  // From QGemm on they are ONNX Runtime's.
  return {
      {"QuantizeLinear", quantiser},
      {"DequantizeLinear", quantiser},
      {"DynamicQuantizeLinear", dynamic, ""},
      {"ConvInteger", integer_product, "auto_pad dilations group kernel_shape pads strides"},
      {"MatMulInteger", integer_product, ""},
      {"QLinearConv", linear_conv,
       "auto_pad channels_last dilations group kernel_shape pads strides"},
      {"QLinearMatMul", linear_matmul, ""},
      {"QGemm", linear_gemm, "alpha transA transB"},
      {"QLinearAdd", linear_pair, ""},
      {"QLinearMul", linear_pair, ""},
      {"QLinearWhere", linear_where, ""},
      {"QLinearConcat", linear_concat, "axis"},
      {"QLinearAveragePool", linear_single, kPoolKeys},
      {"QLinearGlobalAveragePool", linear_single, "channels_last"},
      {"QLinearSigmoid", linear_single, ""},
      {"QLinearLeakyRelu", linear_single, "alpha"},
      {"QLinearReduceMean", linear_single, "axes keepdims"},
      {"QLinearSoftmax", linear_softmax, "axis opset"},
      {"NhwcMaxPool", channels_last_pool, "auto_pad ceil_mode dilations kernel_shape pads strides"},
      {"MatMulNBits", product_with_packed_weights, "K N accuracy_level bits block_size"},
      {"DynamicQuantizeMatMul", product_in_floats<4>, ""},
      {"MatMulIntegerToFloat", product_in_floats<6>, ""}};
}

}  // namespace packsim::onnx_import
