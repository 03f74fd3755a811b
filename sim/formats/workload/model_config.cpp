#include "sim/formats/workload/model_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "models/tensor/limits.h"
#include "sim/document/compose.h"
#include "sim/document/yaml.h"

namespace packsim {
namespace {

constexpr Index kUsualPast = 128;  // as below
constexpr const char* kDecoderWorkload = R"(
params: {batch: 1, lengths: 1, past: 128, skip: 0, weight_type: int8, batching: ragged}
layers:
  - name: model
    op: decoder
    lengths: {from: $lengths, count: $batch, skip: $skip}
    past: {from: $past, count: $batch, skip: $skip}
    weight_type: $weight_type
    batching: $batching
)";

// With the types that a trained encoder needs.
constexpr const char* kEncoderWorkload = R"(
params: {batch: 1, lengths: 128, skip: 0, weight_type: int8, batching: ragged}
notes: [the encoder's embeddings and any head are left out]
layers:
  - name: model
    op: encoder
    input: {type: int16}
    lengths: {from: $lengths, count: $batch, skip: $skip}
    batching: $batching
    bias: true
    weights: {q: &weights {type: $weight_type}, k: *weights, v: *weights, projection: *weights,
              ffn1: *weights, ffn2: *weights}
    outputs: {attention: &half {type: int16}, norm1: *half, ffn1: *half, norm2: *half,
              projection: &whole {type: int32}, add1: *whole, ffn2: *whole, add2: *whole}
)";

// A message about what it writes names the config's own line, where there is one.
class ModelConfig {
 public:
  ModelConfig(const Node& config, const char* workload)
      : config_(config), document_(parse_yaml(workload, "")) {
    move_to(document_, config.where);
  }

  Node& layer() { return std::ranges::find(document_.items, "layers", &Node::key)->items[0]; }

  // Null for JSON's null too.
  const Node* find(std::string_view theirs) const {
    const Node* value = config_.find(theirs);
    return value != nullptr && value->kind != Node::Kind::null ? value : nullptr;
  }
  bool is_set(std::string_view theirs) const {
    return find(theirs) != nullptr && find(theirs)->boolean();
  }

  void take(std::string_view ours, std::string_view theirs) {
    set(layer(), ours, config_.require(theirs));
  }
  void take_if_given(std::string_view ours, std::string_view theirs) {
    if (find(theirs) != nullptr) take(ours, theirs);
  }

  void take_activation(std::string_view theirs, std::string_view usual) {
    static const std::map<std::string_view, std::string_view> kOurs{
        {"gelu", "gelu"}, {"gelu_new", "gelu_tanh"}, {"gelu_pytorch_tanh", "gelu_tanh"},
        {"relu", "relu"}, {"silu", "silu"},          {"swish", "silu"}};
    const Node* name = find(theirs);
    const auto ours = kOurs.find(name != nullptr ? name->text() : usual);
    if (ours == kOurs.end()) refuse(theirs);
    set(layer(), "activation", ours->second);
  }

  void refuse_unless(std::string_view theirs, std::string_view only) const {
    if (find(theirs) != nullptr && find(theirs)->scalar != only) refuse(theirs);
  }

  // Of a decoder. The past that it has by default must fit.
  void take_context(std::string_view theirs) {
    take("context", theirs);
    Node& parameters = *std::ranges::find(document_.items, "params", &Node::key);
    if (const Index context = config_.require(theirs).integer(1, kLongestAxis);
        context <= kUsualPast) {
      set(parameters, "past", context - 1);
      move_to(parameters, config_.where);
    }
  }

  Node finish() && {
    const std::filesystem::path file(*config_.where.source);
    const std::string folder =
        std::filesystem::absolute(file).lexically_normal().parent_path().filename().string();
    set(document_, "name",
        file.stem() == "config" && !folder.empty() ? folder : file.stem().string());
    for (Node& key : layer().items) set_place(key, config_.where);
    for (Node& key : document_.items) set_place(key, config_.where);
    return std::move(document_);
  }

 private:
  static void move_to(Node& node, const Where& where) {
    node.where = node.key_where = where;
    for (Node& item : node.items) move_to(item, where);
  }

  [[noreturn]] void refuse(std::string_view theirs) const {
    const Node& value = config_.require(theirs);
    value.fail(fmt::format("packsim has no {} with {} = {}", config_.require("model_type").text(),
                           theirs, to_inline_yaml(value)));
  }

  const Node& config_;
  Node document_;
};

// The parts that have a bias.
Node biases_of(const std::vector<std::string_view>& parts) {
  Node map{.kind = Node::Kind::map};
  for (const std::string_view part : parts) set(map, part, true);
  return map;
}

// How the angles of its positions are scaled changes no cycle, and is left out.
Node llama(const Node& config) {
  ModelConfig model(config, kDecoderWorkload);
  model.take("vocabulary", "vocab_size");
  model.take("repeat", "num_hidden_layers");
  model.take("hidden", "hidden_size");
  model.take("heads", "num_attention_heads");
  model.take("ffn", "intermediate_size");
  if (model.find("max_position_embeddings") != nullptr)
    model.take_context("max_position_embeddings");
  model.take_if_given("kv_heads", "num_key_value_heads");
  model.take_if_given("head_size", "head_dim");
  model.take_if_given("epsilon", "rms_norm_eps");
  model.take_if_given("theta", "rope_theta");
  model.take_activation("hidden_act", "silu");
  std::vector<std::string_view> biased;
  if (model.is_set("attention_bias")) biased = {"q", "k", "v", "projection"};
  if (model.is_set("mlp_bias")) biased.insert(biased.end(), {"gate", "up", "down"});
  set(model.layer(), "bias", biases_of(biased));
  return std::move(model).finish();
}

Node gpt2(const Node& config) {
  ModelConfig model(config, kDecoderWorkload);
  model.take("vocabulary", "vocab_size");
  model.take("repeat", "n_layer");
  model.take("hidden", "n_embd");
  model.take("heads", "n_head");
  model.take_context("n_positions");
  set(model.layer(), "ffn", 4 * config.require("n_embd").integer(1, kLongestAxis / 4));
  model.take_if_given("ffn", "n_inner");
  model.take_if_given("epsilon", "layer_norm_epsilon");
  model.take_activation("activation_function", "gelu_new");
  model.refuse_unless("add_cross_attention", "false");
  set(model.layer(), "gated", false);
  set(model.layer(), "norm", "layer");
  set(model.layer(), "positions", "learned");
  set(model.layer(), "bias",
      biases_of({"norm1", "q", "k", "v", "projection", "norm2", "up", "down", "norm"}));
  return std::move(model).finish();
}

Node bert(const Node& config) {
  ModelConfig model(config, kEncoderWorkload);
  model.take("repeat", "num_hidden_layers");
  model.take("hidden", "hidden_size");
  model.take("heads", "num_attention_heads");
  model.take("ffn", "intermediate_size");
  model.take_if_given("epsilon", "layer_norm_eps");
  model.take_activation("hidden_act", "gelu");
  model.refuse_unless("position_embedding_type", "absolute");
  model.refuse_unless("is_decoder", "false");
  model.refuse_unless("add_cross_attention", "false");
  return std::move(model).finish();
}

Node distilbert(const Node& config) {
  ModelConfig model(config, kEncoderWorkload);
  model.take("repeat", "n_layers");
  model.take("hidden", "dim");
  model.take("heads", "n_heads");
  model.take("ffn", "hidden_dim");
  model.take_activation("activation", "gelu");
  return std::move(model).finish();
}

}  // namespace

Node workload_of_model_config(const Node& config) {
  const Node& family = config.require("model_type");
  if (family.text() == "llama") return llama(config);
  if (family.text() == "gpt2") return gpt2(config);
  if (family.text() == "bert") return bert(config);
  if (family.text() == "distilbert") return distilbert(config);
  family.fail(fmt::format("packsim has no family '{}'; it reads bert, distilbert, gpt2 and llama",
                          family.text()));
}

}  // namespace packsim
