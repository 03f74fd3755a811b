#include "sim/formats/layer_reader.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "models/workload/encoder.h"
#include "models/workload/shapes.h"
#include "sim/formats/layer_keys.h"
#include "sim/formats/ragged_keys.h"
#include "sim/formats/spelling.h"

namespace packsim {
namespace {

using Words = std::vector<std::string_view>;

bool flag(const Node& layer, std::string_view key, bool usual) {
  return layer.find(key) != nullptr ? layer.require(key).boolean() : usual;
}
Index axis(const Node& layer) {
  return layer.find("axis") != nullptr ? layer.require("axis").integer(-8, 8) : 1;
}

Operation read_conv(const Node& layer) {
  return Conv{read_size(layer, "filters"), read_size(layer, "groups", 1),
              read_window(layer, false)};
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

Index read_offset(const Node& layer) {
  const Node* offset = layer.find("offset");
  return offset != nullptr ? offset->integer(INT64_MIN, INT64_MAX) : 0;
}

template <class Kind>
Operation read_triangular(const Node& layer) {
  const Node* side = layer.find("triangle");
  return Kind{{side != nullptr ? static_cast<Side>(side->choice(kSideNames)) : Side::lower,
               read_offset(layer)}};
}

template <Side kSide>
Operation read_indices(const Node& layer) {
  const Node* columns = layer.find("cols");
  const Index rows = layer.require("rows").integer(0, Triangle::kLongestSide);
  const OutputSpec output = read_output(layer);
  const Type type = output.type.value_or(Type::int64);
  if (size_of(type) == 1 || output.scale || output.zero_point) {
    throw KeyError("output", "indices are plain integers; give only a type of int64 or int32");
  }
  return TriangleIndices{
      Triangle(rows, columns != nullptr ? columns->integer(0, Triangle::kLongestSide) : rows,
               {kSide, read_offset(layer)}),
      type};
}

template <class Kind>
Operation plain(const Node& /*layer*/) {
  return Kind{};
}

constexpr int kAnyNumber = -1;

struct Syntax {
  std::string_view op;
  int inputs;
  Words keys;                            // besides name, op and input
  Operation (*read)(const Node& layer);  // null for a layer of several steps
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
       [](const Node& layer) -> Operation { return Linear{read_size(layer, "features")}; }},
      {"matmul", 2, {"activation", "output", "mapping"}, plain<Matmul>},
      {"maxpool", 1, kPool, read_pool<false>},
      {"avgpool", 1, kPool, read_pool<true>},
      {"add", 2, {"activation", "output"}, plain<Add>},
      {"mul", 2, {"activation", "output"}, plain<Mul>},
      {"concat",
       kAnyNumber,
       {"axis", "activation", "output"},
       [](const Node& layer) -> Operation { return Concat{axis(layer)}; }},
      {"rescale",
       1,
       {"activation", "output"},
       [](const Node& /*layer*/) -> Operation { return Concat{-1}; }},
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
      {"attention",
       3,
       {"lengths", "heads", "hidden", "mask", "batching", "techniques", "output"},
       nullptr},
      {"encoder",
       1,
       {"lengths", "heads", "mask", "batching", "techniques", "hidden", "ffn", "activation", "norm",
        "epsilon", "repeat", "weights", "bias", "outputs", "output"},
       nullptr},
      {"vgemm",
       2,
       {"sizes", "techniques", "activation", "output"},
       [](const Node& layer) -> Operation { return read_vgemm(layer); }},
      {"trmm", 2, {"triangle", "offset", "activation", "output", "mapping"}, read_triangular<Trmm>},
      {"tradd", 2, {"triangle", "offset", "activation", "output"}, read_triangular<Tradd>},
      {"trmul", 2, {"triangle", "offset", "activation", "output"}, read_triangular<Trmul>},
      {"triu_indices", 0, {"rows", "cols", "offset", "output"}, read_indices<Side::upper>},
      {"tril_indices", 0, {"rows", "cols", "offset", "output"}, read_indices<Side::lower>},
  };
  return kAll;
}

Words keys_of(const Syntax& syntax) {
  Words keys{"name", "op"};
  if (syntax.inputs != 0) keys.emplace_back("input");
  keys.insert(keys.end(), syntax.keys.begin(), syntax.keys.end());
  return keys;
}

const Syntax& syntax_of(const Node& layer) {
  if (!layer.is_map())
    layer.fail("a layer must be a map, such as {op: conv, filters: 8, kernel: 3}");
  Words ops;
  for (const Syntax& syntax : syntaxes()) ops.push_back(syntax.op);
  if (const std::string op = lower_case(layer.require("op").scalar);
      op == "relu" || op == "relu6") {
    layer.require("op").fail(
        fmt::format("{0} is an activation; give the layer before 'activation: {0}', or write {{op: "
                    "rescale, activation: {0}}}",
                    op));
  }
  const Syntax& syntax = syntaxes()[layer.require("op").choice(ops)];
  layer.allow(keys_of(syntax));
  return syntax;
}

// All of a step but its inputs.
StepSpec read_step(const Node& layer, const Syntax& syntax) {
  StepSpec spec{.step = {.op = syntax.read(layer),
                         .techniques = read_techniques(layer, {"fuse_tails", "balance"})},
                .bias = read_bias(layer.find("bias")),
                .output = read_output(layer)};
  const Operation& op = spec.step.op;
  spec.step.activation =
      read_activation(layer, is_any<Gelu>(op) ? Activation::gelu : Activation::none);
  if (const Node* mapping = layer.find("mapping"))
    spec.step.pinned = read_mapping(*mapping, is_any<Pool>(op));
  if (const Node* algorithm = layer.find("algorithm")) {
    spec.step.pinned.algorithm = Mapping::Algorithm(algorithm->choice(kAlgorithmNames));
  }
  if (const Node* weights = layer.find("weights")) spec.weights = read_tensor(*weights, true);
  if (is_any<LayerNorm>(op) && flag(layer, "affine", true)) {
    spec.weights = spec.weights.value_or(TensorSpec{});
  } else if (is_any<LayerNorm>(op) && (spec.weights || spec.bias)) {
    throw KeyError("affine", "without affine there are no weights and no bias; remove them");
  }
  return spec;
}

// `wanted` is empty unless the layer gives its hidden size.
void check_hidden(const Shape& found, const std::vector<Shape>& wanted) {
  if (!found.empty() && (wanted.empty() || found.back() == wanted[0].back())) return;
  throw KeyError(
      "hidden",
      fmt::format("the input is {}, whose rows are not of the hidden size; make them agree",
                  to_text(found)));
}

}  // namespace

std::map<std::string_view, Words> layer_keys() {
  std::map<std::string_view, Words> all;
  for (const Syntax& syntax : syntaxes()) all[syntax.op] = keys_of(syntax);
  return all;
}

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
      previous_ = add_encoder_layer(layer, origin);
    } else if (syntax.op == "attention") {
      AttentionSpec spec = read_attention(layer, builder_.workload().seed);
      spec.origin = origin;
      std::vector<Shape> shapes;
      if (layer.find("hidden") != nullptr)
        shapes.assign(3, {spec.sequences.tokens(), read_size(layer, "hidden")});
      spec.inputs = read_inputs(layer, 3, shapes, std::make_shared<Ragged>(spec.sequences));
      check_hidden(builder_.workload().operands[spec.inputs[0]].shape, shapes);
      previous_ = add_attention(builder_, spec);
    } else {
      StepSpec spec = read_step(layer, syntax);
      spec.step.origin = origin;
      std::vector<Shape> shapes;
      if (const auto* vgemm = std::get_if<Vgemm>(&spec.step.op)) {
        shapes = {{flat_sizes(*vgemm)[0]}, {flat_sizes(*vgemm)[1]}};
      }
      if (syntax.inputs != 0) spec.step.inputs = read_inputs(layer, syntax.inputs, shapes, nullptr);
      previous_ = builder_.add_step(spec);
    }
  } catch (const KeyError& error) {
    const Node* culprit = error.key() == "op" ? nullptr : layer.find(error.key());
    (culprit != nullptr ? culprit->key_where : layer.where)
        .fail(fmt::format("layer '{}': {}", name, error.what()));
  }
  names_[name] = {previous_.value(), layer.where.line};
}

// `shapes` are those of the inputs, if the layer knows them and so can generate them.
std::vector<OperandId> LayerReader::read_inputs(const Node& layer, int count,
                                                const std::vector<Shape>& shapes,
                                                const std::shared_ptr<const Ragged>& sequences) {
  const Node* given = layer.find("input");
  std::vector<OperandId> inputs;
  if (given == nullptr && count <= 1 && previous_) return {*previous_};
  if (given == nullptr && !shapes.empty()) {
    for (const Shape& shape : shapes) inputs.push_back(builder_.add_input({}, shape, sequences));
    return inputs;
  }
  if (given == nullptr && count <= 1) {
    throw KeyError("input",
                   "the first layer has no input; add one, such as input: {shape: [1, 3, 32, 32]}");
  }
  const std::span<const Node> items = given == nullptr   ? std::span<const Node>()
                                      : given->is_list() ? std::span(given->items)
                                                         : std::span(given, 1);
  if (items.size() > 1 && std::ranges::all_of(items, [&](const Node& item) {
        return parse_integer(item.scalar) && !names_.contains(item.scalar);
      }))
    throw KeyError("input",
                   "these numbers name no layers; for a tensor, write input: {shape: [...]}");
  if (items.empty() || (count != kAnyNumber && std::ssize(items) != count)) {
    throw KeyError(
        "input",
        fmt::format("this operation takes {} of layer names or tensors, but has {}; "
                    "list them under 'input'",
                    count == kAnyNumber ? "one or more" : std::to_string(count), items.size()));
  }
  for (const Node& item : items) {
    if (item.is_map()) {
      const auto shape = shapes.empty() ? std::nullopt : std::optional(shapes[inputs.size()]);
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

OperandId LayerReader::add_encoder_layer(const Node& layer, const std::string& origin) {
  EncoderSpec spec = read_encoder(layer, builder_.workload().seed);
  spec.origin = origin;
  std::vector<Shape> shapes;
  if (layer.find("hidden") != nullptr || (layer.find("input") == nullptr && !previous_)) {
    shapes = {{spec.sequences.tokens(), read_size(layer, "hidden")}};
  }
  spec.inputs = read_inputs(layer, 1, shapes, std::make_shared<Ragged>(spec.sequences));
  check_hidden(builder_.workload().operands[spec.inputs[0]].shape, shapes);
  return add_encoder(builder_, spec);
}

}  // namespace packsim
