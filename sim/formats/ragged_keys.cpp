#include "sim/formats/ragged_keys.h"

#include <fmt/core.h>

#include "models/workload/shapes.h"
#include "sim/formats/layer_keys.h"
#include "sim/formats/lengths_file.h"

namespace packsim {
namespace {

constexpr Index kMostCopies = 10000;

// Whether the key has the second of its two choices.
bool chooses(const Node& layer, std::string_view key, std::array<std::string_view, 2> choices) {
  const Node* node = layer.find(key);
  return node != nullptr && node->choice(choices) == 1;
}

// A map by part, or a list with one for each copy. `read` gives an optional Spec.
template <class Spec, class Read>
ByPart<Spec> read_by_part(const Node* node, Index copies, std::span<const std::string_view> parts,
                          Read read) {
  ByPart<Spec> all;
  if (node == nullptr) return all;
  if (node->is_list() && std::ssize(node->items) != copies) {
    node->fail(fmt::format("'{}' lists {} copies, but repeat is {}; give one map for each copy",
                           node->key, node->items.size(), copies));
  }
  for (const Node& copy : node->is_list() ? std::span(node->items) : std::span(node, 1)) {
    copy.allow({parts.begin(), parts.end()});
    all.emplace_back();
    for (const std::string_view part : parts) {
      if (const Node* given = copy.find(part)) {
        if (const std::optional<Spec> spec = read(*given)) all.back()[part] = *spec;
      }
    }
  }
  return all;
}

}  // namespace

Techniques read_techniques(const Node& layer, std::vector<std::string_view> keys) {
  Techniques techniques;
  const Node* node = layer.find("techniques");
  if (node == nullptr) return techniques;
  if (keys.empty()) {
    for (const TechniqueKey& technique : kTechniqueKeys) keys.push_back(technique.key);
  }
  node->allow(keys);
  for (const auto& [key, field] : kTechniqueKeys) {
    if (const Node* given = node->find(key)) techniques.*field = given->boolean();
  }
  return techniques;
}

AttentionSpec read_attention(const Node& layer, std::uint64_t seed) {
  return {.sequences = read_lengths(layer.require("lengths"), seed),
          .attention = {read_size(layer, "heads"), chooses(layer, "mask", {"none", "causal"})},
          .padded = chooses(layer, "batching", {"ragged", "padded"}),
          .techniques = read_techniques(layer),
          .output = read_output(layer)};
}

EncoderSpec read_encoder(const Node& layer, std::uint64_t seed) {
  EncoderSpec spec{read_attention(layer, seed)};
  spec.ffn = read_size(layer, "ffn");
  spec.activation = read_activation(layer, Activation::relu);
  spec.norm_first = chooses(layer, "norm", {"post", "pre"});
  if (const Node* epsilon = layer.find("epsilon")) spec.epsilon = epsilon->number(0, 1e6);
  if (const Node* repeat = layer.find("repeat")) spec.repeat = repeat->integer(1, kMostCopies);
  spec.weights = read_by_part<TensorSpec>(layer.find("weights"), spec.repeat, kWeightedParts,
                                          [](const Node& node) { return read_tensor(node, true); });
  spec.outputs =
      read_by_part<OutputSpec>(layer.find("outputs"), spec.repeat, kEncoderParts, read_quantized);
  const Node* bias = layer.find("bias");
  if (bias == nullptr || !bias->is_scalar()) {
    spec.bias = read_by_part<TensorSpec>(bias, spec.repeat, kWeightedParts,
                                         [](const Node& node) { return read_bias(&node); });
  } else if (bias->boolean()) {
    spec.bias.emplace_back();
    for (const std::string_view part : kWeightedParts) spec.bias[0][part] = {};
  }
  return spec;
}

Vgemm read_vgemm(const Node& layer) {
  const Node& sizes = layer.require("sizes");
  if (!sizes.is_list()) sizes.expected("a list of [M, K, N]");
  Vgemm vgemm;
  for (const Node& size : sizes.items) {
    if (!size.is_list() || size.items.size() != 3) size.expected("a list of [M, K, N]");
    vgemm.sizes.push_back({size.items[0].integer(0, kLongestAxis),
                           size.items[1].integer(1, kLongestAxis),
                           size.items[2].integer(0, kLongestAxis)});
  }
  return vgemm;
}

}  // namespace packsim
