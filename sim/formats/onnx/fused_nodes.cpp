// ONNX Runtime's fused nodes, as the nodes that they stand for. The patterns then fuse again what
// packsim can.
#include <cmath>

#include "sim/formats/onnx/attributes.h"
#include "sim/formats/onnx/expansions.h"

namespace packsim::onnx_import {
namespace {

bool fused_product(Rewriter& r, const Op& node) {
  Attributes attributes = node.attributes;
  std::erase_if(attributes,
                [](const auto& entry) { return entry.first.starts_with("activation"); });
  const std::string product =
      r.op(node.type == "FusedConv" ? "Conv" : "Gemm",
           {node.inputs.at(0), node.inputs.at(1), node.input_or_none(2)}, attributes);
  const std::string sum = r.plus(product, node.input_or_none(3));
  const std::string activation = node.word(
      "activation", {"Identity", "Relu", "Sigmoid", "Tanh", "Clip", "LeakyRelu", "HardSigmoid",
                     "HardSwish", "Elu", "Softplus", "Softsign", "ThresholdedRelu"});
  Attributes parameters;
  for (const std::string key : {"alpha", "beta"}) {
    if (node.attributes.contains("activation_" + key))
      parameters[key] = node.attributes.at("activation_" + key);
  }
  if (const auto listed = node.attributes.find("activation_params");
      listed != node.attributes.end()) {
    const auto keys = activation == "Clip" ? std::array{"min", "max"} : std::array{"alpha", "beta"};
    for (std::size_t i = 0; i < listed->second.numbers.size(); ++i)
      parameters[keys.at(i)] = Attribute::of(listed->second.numbers[i]);
  }
  return r.define(node, r.op(activation, {sum}, parameters));
}

bool fused_matmul(Rewriter& r, const Op& node) {
  const auto operand = [&](std::size_t i, const std::string& letter) {
    const Index rank = std::ssize(r.graph().shape(node, i));
    if (rank < 2) return node.inputs[i];
    Shape order = all_axes(rank);
    if (node.flag("transBatch" + letter))
      std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    if (node.flag("trans" + letter)) std::swap(order[rank - 2], order[rank - 1]);
    return r.transpose(node.inputs[i], order);
  };
  return r.define(
      node, r.times(r.op("MatMul", {operand(0, "A"), operand(1, "B")}), node.number("alpha", 1)));
}

bool biased_gelu(Rewriter& r, const Op& node) {
  return r.define(node,
                  r.op("Gelu", {r.plus(node.inputs.at(0), node.input_or_none(1))},
                       {{"approximate", {.texts = {node.type == "FastGelu" ? "tanh" : "none"}}}}));
}

Attributes with_epsilon(const Op& node) {
  return {{"epsilon", Attribute::of(node.number("epsilon", 1e-12))}};
}

bool skip_norm(Rewriter& r, const Op& node) {
  const bool centred = node.type == "SkipLayerNormalization";
  const std::string sum =
      r.plus(r.plus(node.inputs.at(0), node.input_or_none(centred ? 4 : 3)), node.inputs.at(1));
  r.define(node, sum, 3);
  return r.define(node, r.op(centred ? "LayerNormalization" : "RMSNormalization",
                             {sum, node.inputs.at(2), centred ? node.input_or_none(3) : ""},
                             with_epsilon(node)));
}

// Its inputs: token ids, segment ids, the tables of tokens, positions and segments, the norm's
// weights and bias, the mask, and the positions.
bool embed_norm(Rewriter& r, const Op& node) {
  const Shape ids = r.graph().shape(node, 0);
  const std::string positions = node.has_input(8) ? r.op("Gather", {node.inputs[3], node.inputs[8]})
                                                  : r.slice(node.inputs.at(3), 0, {0, ids.at(1)});
  std::string sum = r.plus(r.op("Gather", {node.inputs.at(2), node.inputs[0]}), positions);
  if (node.has_input(1)) sum = r.plus(sum, r.op("Gather", {node.inputs.at(4), node.inputs[1]}));
  const std::string mask = node.has_input(7) ? node.inputs[7] : r.filled(ids, 1);
  r.define(
      node,
      r.op("ReduceSum", {mask}, {{"axes", Attribute::of(1.0)}, {"keepdims", Attribute::of(0.0)}}),
      1);
  r.define(node, sum, 2);
  return r.define(node, r.op("LayerNormalization", {sum, node.inputs.at(5), node.input_or_none(6)},
                             with_epsilon(node)));
}

}  // namespace

Expansions fused_nodes() {
  const auto rms_norm = [](Rewriter& r, const Op& node) {
    return r.define(node, r.op("RMSNormalization", node.inputs, node.attributes));
  };
  return {{"FusedConv", fused_product,
           "activation activation_params auto_pad dilations group kernel_shape pads strides"},
          {"FusedGemm", fused_product,
           "activation activation_alpha activation_beta alpha beta transA transB"},
          {"FusedMatMul", fused_matmul, "alpha transA transB transBatchA transBatchB"},
          {"BiasGelu", biased_gelu, ""},
          {"FastGelu", biased_gelu, ""},
          {"SimplifiedLayerNormalization", rms_norm, "axis epsilon stash_type"},
          {"SkipLayerNormalization", skip_norm, "epsilon"},
          {"SkipSimplifiedLayerNormalization", skip_norm, "epsilon"},
          {"EmbedLayerNormalization", embed_norm, "epsilon mask_index_type"}};
}

}  // namespace packsim::onnx_import
