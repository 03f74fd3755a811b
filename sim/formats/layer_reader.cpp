#include "sim/formats/layer_reader.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "models/workload/encoder.h"
#include "models/workload/shapes.h"
#include "sim/formats/layer_keys.h"
#include "sim/formats/lengths_file.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

using Words = std::vector<std::string_view>;

Index size(const Node& layer, std::string_view key) {
  return layer.require(key).integer(1, kLongestAxis);
}
Index size(const Node& layer, std::string_view key, Index usual) {
  return layer.find(key) != nullptr ? size(layer, key) : usual;
}
bool flag(const Node& layer, std::string_view key, bool usual) {
  return layer.find(key) != nullptr ? layer.require(key).boolean() : usual;
}
Index axis(const Node& layer) {
  return layer.find("axis") != nullptr ? layer.require("axis").integer(-8, 8) : 1;
}
Activation activation(const Node& layer, Activation usual) {
  const Node* node = layer.find("activation");
  return node != nullptr ? static_cast<Activation>(node->choice(kActivationNames)) : usual;
}
// For a key whose choices all mean the same in this version.
void accept(const Node& layer, std::string_view key, const Words& choices) {
  if (const Node* node = layer.find(key)) node->choice(choices);
}

// Absent or false is none, and true is a generated one.
std::optional<TensorSpec> read_bias(const Node& layer) {
  const Node* bias = layer.find("bias");
  if (bias != nullptr && bias->is_map()) return read_tensor(*bias);
  return bias != nullptr && bias->boolean() ? std::optional(TensorSpec{}) : std::nullopt;
}

Operation read_conv(const Node& layer) {
  return Conv{size(layer, "filters"), size(layer, "groups", 1), read_window(layer, false)};
}

template <bool kAverage>
Operation read_pool(const Node& layer) {
  return Pool{kAverage, flag(layer, "count_padding", false), read_window(layer, true)};
}

Operation read_layer_norm(const Node& layer) {
  const Node* epsilon = layer.find("epsilon");
  return epsilon != nullptr ? LayerNorm{epsilon->number(0, 1e6)} : LayerNorm{};
}

Operation read_transpose(const Node& layer) {
  const Node* axes = layer.find("axes");
  return Transpose{axes != nullptr ? axes->integers(-8, 7) : Shape{}};
}

Operation read_attention(const Node& layer) {
  accept(layer, "mask", {"none"});
  accept(layer, "batching", {"ragged"});
  return Attention{size(layer, "heads")};
}

template <class Kind>
Operation plain(const Node& /*layer*/) {
  return Kind{};
}

struct Syntax {
  std::string_view op;
  std::size_t inputs;  // 0 for any number
  Words keys;          // besides name, op and input
  Operation (*read)(const Node& layer);
};

const std::vector<Syntax>& syntaxes() {
  static const Words kPool{"kernel", "stride",        "padding", "dilation",
                           "ceil",   "count_padding", "mapping"};
  static const std::vector<Syntax> kAll{
      {"conv",
       1,
       {"filters", "kernel", "stride", "padding", "dilation", "groups", "weights", "bias",
        "activation", "algorithm", "output", "mapping"},
       read_conv},
      {"linear",
       1,
       {"features", "weights", "bias", "activation", "output", "mapping"},
       [](const Node& layer) -> Operation { return Linear{size(layer, "features")}; }},
      {"matmul", 2, {"activation", "output", "mapping"}, plain<Matmul>},
      {"maxpool", 1, kPool, read_pool<false>},
      {"avgpool", 1, kPool, read_pool<true>},
      {"add", 2, {"activation", "output"}, plain<Add>},
      {"mul", 2, {"activation", "output"}, plain<Mul>},
      {"concat",
       0,
       {"axis", "activation", "output"},
       [](const Node& layer) -> Operation { return Concat{axis(layer)}; }},
      {"flatten", 1, {"axis"}, [](const Node& layer) -> Operation { return Flatten{axis(layer)}; }},
      {"reshape",
       1,
       {"shape"},
       [](const Node& layer) -> Operation {
         return Reshape{layer.require("shape").integers(-1, kLongestAxis)};
       }},
      {"transpose", 1, {"axes"}, read_transpose},
      {"softmax", 1, {"output"}, plain<Softmax>},
      {"gelu", 1, {"output"}, plain<Gelu>},
      {"layernorm", 1, {"weights", "bias", "epsilon", "affine", "output"}, read_layer_norm},
      {"attention", 3, {"lengths", "heads", "mask", "batching", "output"}, read_attention},
      {"encoder",
       1,
       {"lengths", "heads", "mask", "batching", "hidden", "ffn", "activation", "norm", "bias",
        "output"},
       read_attention},
  };
  return kAll;
}

const Syntax& syntax_of(const Node& layer) {
  if (!layer.is_map())
    layer.fail("a layer must be a map, such as {op: conv, filters: 8, kernel: 3}");
  Words ops;
  for (const Syntax& syntax : syntaxes()) ops.push_back(syntax.op);
  const Syntax& syntax = syntaxes()[layer.require("op").choice(ops)];
  Words keys{"name", "op", "input"};
  keys.insert(keys.end(), syntax.keys.begin(), syntax.keys.end());
  layer.allow(keys);
  return syntax;
}

// All of a step but its inputs and lengths.
StepSpec read_step(const Node& layer, const Syntax& syntax) {
  StepSpec spec{
      .step = {.op = syntax.read(layer)}, .bias = read_bias(layer), .output = read_output(layer)};
  const Operation& op = spec.step.op;
  spec.step.activation = activation(layer, is_any<Gelu>(op) ? Activation::gelu : Activation::none);
  if (const Node* mapping = layer.find("mapping"))
    spec.step.pinned = read_mapping(*mapping, is_any<Pool>(op));
  if (const Node* algorithm = layer.find("algorithm")) {
    spec.step.pinned.algorithm = Mapping::Algorithm(algorithm->choice(kAlgorithmNames));
  }
  if (const Node* weights = layer.find("weights")) spec.weights = read_tensor(*weights);
  if (is_any<LayerNorm>(op) && flag(layer, "affine", true)) {
    spec.weights = spec.weights.value_or(TensorSpec{});
  } else if (is_any<LayerNorm>(op) && (spec.weights || spec.bias)) {
    throw KeyError("affine", "without affine there are no weights and no bias; remove them");
  }
  return spec;
}

}  // namespace

void LayerReader::read(const Node& layer) {
  const Syntax& syntax = syntax_of(layer);
  const Node* given = layer.find("name");
  const std::string name = given != nullptr
                               ? given->text()
                               : fmt::format("{}{}", syntax.op, builder_.workload().layers.size());
  if (const auto twin = names_.find(name); twin != names_.end()) {
    (given != nullptr ? *given : layer)
        .fail(fmt::format("a layer on line {} is already named '{}'; choose another name",
                          twin->second.line, name));
  }
  const std::string origin = fmt::format("{}: layer '{}'", layer.where.text(), name);
  builder_.begin_layer(name, std::string(syntax.op));
  try {
    if (syntax.op == "encoder") {
      previous_ = read_encoder(layer, origin);
    } else {
      StepSpec spec = read_step(layer, syntax);
      spec.step.origin = origin;
      if (is_any<Attention>(spec.step.op)) {
        spec.step.sequences = std::make_shared<Ragged>(
            read_lengths(layer.require("lengths"), builder_.workload().seed));
      }
      spec.step.inputs = read_inputs(layer, syntax.inputs, std::nullopt, spec.step.sequences);
      previous_ = builder_.add_step(spec);
    }
  } catch (const KeyError& error) {
    const Node* culprit = error.key() == "op" ? nullptr : layer.find(error.key());
    (culprit != nullptr ? culprit->key_where : layer.where)
        .fail(fmt::format("layer '{}': {}", name, error.what()));
  }
  names_[name] = {previous_.value(), layer.where.line};
}

// `shape` is that of an input that the layer can generate for itself.
std::vector<OperandId> LayerReader::read_inputs(const Node& layer, std::size_t count,
                                                const std::optional<Shape>& shape,
                                                const std::shared_ptr<const Ragged>& sequences) {
  const Node* given = layer.find("input");
  if (given == nullptr && count <= 1) {
    if (previous_) return {*previous_};
    if (shape) return {builder_.add_input({}, shape, sequences)};
    throw KeyError("input",
                   "the first layer has no input; add one, such as input: {shape: [1, 3, 32, 32]}");
  }
  const std::span<const Node> items = given == nullptr   ? std::span<const Node>()
                                      : given->is_list() ? std::span(given->items)
                                                         : std::span(given, 1);
  if (items.empty() || (count != 0 && items.size() != count)) {
    throw KeyError("input",
                   fmt::format("this operation takes {} of layer names or tensors, but has {}; "
                               "list them under 'input'",
                               count == 0 ? "one or more" : std::to_string(count), items.size()));
  }
  std::vector<OperandId> inputs;
  for (const Node& item : items) {
    if (item.is_map()) {
      inputs.push_back(builder_.add_input(read_tensor(item), shape, sequences));
    } else if (const auto found = names_.find(item.text()); found != names_.end()) {
      inputs.push_back(found->second.output);
    } else {
      Words known;
      for (const auto& entry : names_) known.emplace_back(entry.first);
      item.fail(fmt::format("no earlier layer is named '{}'; {}", item.text(),
                            known.empty() ? "give a tensor, such as {shape: [1, 3, 32, 32]}"
                                          : suggest(item.text(), known)));
    }
  }
  return inputs;
}

OperandId LayerReader::read_encoder(const Node& layer, const std::string& origin) {
  accept(layer, "norm", {"post"});
  EncoderSpec spec{.sequences = std::make_shared<Ragged>(
                       read_lengths(layer.require("lengths"), builder_.workload().seed)),
                   .heads = std::get<Attention>(read_attention(layer)).heads,
                   .ffn = size(layer, "ffn"),
                   .activation = activation(layer, Activation::relu),
                   .bias = flag(layer, "bias", false),
                   .output = read_output(layer),
                   .origin = origin};
  std::optional<Shape> shape;
  if (layer.find("hidden") != nullptr || (layer.find("input") == nullptr && !previous_)) {
    shape = Shape{spec.sequences->tokens(), size(layer, "hidden")};
  }
  spec.input = read_inputs(layer, 1, shape, spec.sequences)[0];
  const Shape& found = builder_.workload().operands[spec.input].shape;
  if (found.empty() || (shape && found.back() != shape->back())) {
    throw KeyError(
        "hidden",
        fmt::format("the input is {}, whose rows are not of the hidden size; make them agree",
                    to_text(found)));
  }
  return add_encoder(builder_, spec);
}

}  // namespace packsim
