// The operators with windows or products.
#include "sim/formats/onnx/shapes.h"
#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

void set_window(Node& keys, const Window& w) {
  if (w.global) return set(keys, "kernel", "global");
  set(keys, "kernel", w.kernel);
  set(keys, "stride", w.stride);
  if (w.padding != Window{}.padding) set(keys, "padding", w.padding);
  if (w.dilation != Window{}.dilation) set(keys, "dilation", w.dilation);
  if (w.ceil) set(keys, "ceil", true);
}

void set_sums(const Op& op, Node& keys) {
  if (op.integer("sums", 0) == 0) return;
  Node output;
  set(output, "type", "int32");
  set(keys, "output", output);
}

}  // namespace

void Translation::set_parameters(const Op& op, Node& keys, const Shape& shape, bool transposed,
                                 bool bias) {
  const Node weights = draft_.weights(op.inputs.at(1), shape, transposed);
  // Generated weights without a scale of their own are a layer's default.
  if (weights.items.size() > 1) set(keys, "weights", weights);
  set_sums(op, keys);
  if (!bias) return;
  Numbers unit;
  if (draft_.quantised()) {
    const std::optional<Quantization> input = draft_.source(op.inputs[0]).stated.quantization;
    const Node* scales = weights.find("scale");
    if (!input || scales == nullptr)
      throw Unsupported("with a bias, on an operand that is not quantised");
    for (const Node& scale : scales->is_list() ? scales->items : std::vector{*scales})
      unit.push_back(input->scale * std::strtod(scale.scalar.c_str(), nullptr));
  }
  set(keys, "bias", draft_.bias(op.inputs.at(2), shape[0], unit));
}

void Translation::convolve(const Op& op) {
  const Shape weights = as_maps(graph_.shape(op, 1));
  Node keys = begin(op, "conv", as_maps(graph_.shape(op, 0)));
  set(keys, "filters", weights[0]);
  set_window(keys, window_of(graph_, op));
  const Index groups = op.integer("group", 1);
  if (Wide{groups} * weights[1] != graph_.shape(op, 0)[1]) throw std::out_of_range("group");
  if (groups != 1) set(keys, "groups", groups);
  set_parameters(op, keys, weights, false, op.has_input(2));
  draft_.add(op, keys, as_maps(graph_.output_shape(op)));
}

void Translation::pool(const Op& op) {
  if (op.outputs.size() > 1 && !op.outputs[1].empty())
    throw Unsupported("with an output of indices");
  if (op.integer("channels_last", 0) != 0) throw Unsupported("with its channels last");
  const Shape maps = as_maps(graph_.shape(op, 0).size() >= 3
                                 ? graph_.shape(op, 0)
                                 : throw Unsupported("on other axes than those of a map"));
  Shape shape{maps[0], maps[1], 1, 1};
  Window window{.global = true};
  if (op.type == "ReduceMean") {
    const std::vector<bool> axes = reduced_axes(graph_, op);
    if (axes[0] || axes[1] || !axes[2] || !axes.back())
      throw Unsupported("on other axes than those of a map");
  } else {
    window = window_of(graph_, op);
    shape = as_maps(graph_.output_shape(op));
  }
  Node keys = begin(op, op.type.find("Max") != std::string::npos ? "maxpool" : "avgpool", maps);
  set_window(keys, window);
  if (op.integer("count_include_pad", 0) != 0) set(keys, "count_padding", true);
  draft_.add(op, keys, shape).stated.quantization = draft_.source(op.inputs[0]).stated.quantization;
}

void Translation::multiply(const Op& op) {
  if (draft_.quantised() && (op.number("alpha", 1) != 1 || op.number("beta", 1) != 1))
    throw Unsupported("with alpha or beta, in a quantised model");
  Op product = op;
  const Shape output = graph_.output_shape(op);
  const bool linear = graph_.shape(op, 1).size() == 2 &&
                      (draft_.is_constant(op.inputs[1]) ||
                       (op.type == "Gemm" && !draft_.source(op.inputs[1]).layer));
  for (const std::size_t i : {0, 1}) {
    if (op.integer(i == 0 ? "transA" : "transB", 0) == 0 || (i == 1 && linear)) continue;
    product.inputs[i] = op.outputs[0] + (i == 0 ? " (A)" : " (B)");
    graph_.values[product.inputs[i]] = {
        Shape{graph_.shape(op, i).at(1), graph_.shape(op, i).at(0)}};
    transpose({"Transpose", op.name + ".transpose", {op.inputs[i]}, {product.inputs[i]}});
  }
  const bool bias =
      linear && op.has_input(2) && (graph_.shape(op, 2).size() < 2 || graph_.shape(op, 2)[0] == 1);
  if (op.has_input(2) && !bias) {
    product.outputs = {op.outputs[0] + " (product)"};
    graph_.values[product.outputs[0]] = {output};
  }
  if (linear) {
    const bool transposed = op.integer("transB", 0) == 0;
    const Shape& b = graph_.shape(op, 1);
    const Shape weights = transposed ? Shape{b[1], b[0]} : b;
    if (graph_.shape(product, 0).back() != weights[1]) throw std::out_of_range("depth");
    Node keys = begin(product, "linear");
    set(keys, "features", weights[0]);
    set_parameters(product, keys, weights, transposed, bias);
    end(product, keys);
  } else {
    Node keys;
    set(keys, "op", "matmul");
    set(keys, "input",
        std::array{draft_.operand(op, product.inputs[0], graph_.shape(product, 0)),
                   draft_.operand(op, product.inputs[1], graph_.shape(product, 1))});
    set_sums(op, keys);
    draft_.add(product, keys, output);
  }
  if (op.has_input(2) && !bias)
    combine({"Add", op.name + ".add", {product.outputs[0], op.inputs[2]}, op.outputs});
}

void Translation::project(const Op& op) {
  Node keys = begin(op, "linear");
  set(keys, "features", graph_.output_shape(op).back());
  if (op.integer("bias", 0) != 0) set(keys, "bias", true);
  end(op, keys);
}

void Translation::attend(const Op& op) {
  const Shape& dense = graph_.shape(op, 0);
  const Index length = op.integer("length", 1);
  std::vector<Node> inputs;
  inputs.reserve(op.inputs.size());
  for (const std::string& input : op.inputs)
    inputs.push_back(draft_.operand(op, input, stored_shape(dense)));
  Node same;
  set(same, "from", length);
  set(same, "count", dense[0] / length);
  Node keys;
  set(keys, "op", "attention");
  set(keys, "input", inputs);
  set(keys, "heads", op.integer("heads", 1));
  set(keys, "lengths", lengths_ && holds_tokens(dense) ? node_of(*lengths_) : same);
  if (op.integer("causal", 0) != 0) set(keys, "mask", "causal");
  draft_.add(op, keys, stored_shape(dense));
}

}  // namespace packsim::onnx_import
