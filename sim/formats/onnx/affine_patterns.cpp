// A product's weights take a gain for each filter, and its bias a shift. So do a norm's.
#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/patterns.h"

namespace packsim::onnx_import {
namespace {

bool is_norm(const Op& layer) { return layer.type.ends_with("Normalization"); }

// Of the output of a layer that has a weight and a bias for each index of one axis.
std::optional<std::size_t> filter_axis(const Graph& graph, const Op& layer) {
  if (layer.flag("sums")) return std::nullopt;
  if (layer.is({"Conv", "ConvTranspose", "GroupNormalization"})) return 1;
  if (!layer.is({"packsim.Linear", "LayerNormalization", "RMSNormalization"})) return std::nullopt;
  const std::size_t rank = graph.output_shape(layer).size();
  return resolve_axis(layer.integer("axis", -1), rank) + 1 == rank ? std::optional(rank - 1)
                                                                   : std::nullopt;
}

// Quantised weights keep their integers, and get other scales. Empty where that cannot be.
std::string scaled_weights(Rewriter& r, const Op& layer, const std::string& gains, bool all_equal) {
  const Graph& graph = r.graph();
  const std::string& weights = layer.inputs[1];
  if (!graph.keeps_values()) return weights;
  if (is_norm(layer)) return r.op("Mul", {r.reshape(weights, {-1}), gains});
  if (layer.type == "ConvTranspose" && layer.integer("group", 1) != 1) return "";
  const bool second =
      layer.type == "ConvTranspose" || (layer.type == "packsim.Linear" && !layer.flag("transB"));
  const Op source = graph.maker(weights);
  if (source.type != "DequantizeLinear") {
    Shape along(r.shape(weights).size(), 1);
    along[second ? 1 : 0] = -1;
    return r.op("Mul", {weights, r.reshape(gains, along)});
  }
  if (source.flag("block_size")) return "";
  const bool one_scale = quantization_of(graph, source).has_value();
  const std::size_t axis = second ? 1 : 0;
  const Numbers numbers = r.value(gains).numbers();
  if (!(std::ranges::min(numbers) > 1e-12 && std::ranges::max(numbers) < 1e12) ||
      (!one_scale && resolve_axis(source.integer("axis", 1), r.shape(weights).size()) != axis))
    return "";
  const std::string scales =
      r.op("Mul", {source.inputs[1], all_equal ? r.scalar(numbers[0]) : gains});
  return r.op(source.type, {source.inputs[0], scales, source.input_or_none(2)},
              {{"axis", Attribute::of(static_cast<Index>(axis))}});
}

}  // namespace

bool absorb_affine(Rewriter& r, const Op& op) {
  const Graph& graph = r.graph();
  if (!op.is({"Add", "Mul"}) || !is_real(graph.output(op).element)) return false;
  const std::size_t side = graph.input(op, 0).constant() ? 1 : 0;
  const std::string& x = op.inputs.at(side);
  const std::string& constant = op.inputs.at(1 - side);
  const Op layer = node_behind(graph, x);
  const std::optional<std::size_t> axis = filter_axis(graph, layer);
  if (!axis || !r.value(constant).constant() || r.readers(x) != 1 ||
      r.shape(x) != graph.output_shape(op))
    return false;
  const Index filters = r.shape(x)[*axis];
  const Index count = r.value(constant).count();
  // A scalar is a function, which joins the layer anyway. But one table serves only one scale.
  const bool scalar = count == 1 && filters > 1;
  if (scalar
          ? !graph.keeps_values() || is_norm(layer)
          : count != filters || with_rank(r.shape(constant), r.shape(x).size())[*axis] != filters)
    return false;
  for (std::size_t i = 1; i < layer.inputs.size(); ++i) {
    if (layer.has_input(i) && !graph.input(layer, i).constant()) return false;
  }

  const std::string each =
      r.op("Expand", {r.reshape(constant, {count})}, {{"shape", Attribute::of(filters)}});
  std::string weights = layer.input_or_none(1);
  std::string bias = layer.has_input(2) ? r.reshape(layer.inputs[2], {-1}) : "";
  if (op.type == "Add") {
    if (layer.type == "RMSNormalization") return false;
    bias = r.plus(each, bias);
    if (weights.empty()) weights = r.filled_in_8_bits(filters, 1);
  } else {
    if (is_norm(layer) && !weights.empty() && graph.keeps_values() &&
        r.value(weights).numbers() == Numbers(r.value(weights).count(), 1))
      weights.clear();
    weights = weights.empty() ? each : scaled_weights(r, layer, each, scalar);
    if (weights.empty()) return false;
    if (!bias.empty()) bias = r.op("Mul", {bias, each});
  }
  return r.define(op, r.like(layer, {layer.inputs[0], weights, bias}));
}

}  // namespace packsim::onnx_import
