#include "sim/verify/random_layers.h"

#include <fmt/ranges.h>

#include "models/tensor/errors.h"
#include "sim/document/compose.h"
#include "sim/verify/random_keys.h"

namespace packsim {
namespace {

// A network ends at a larger result.
constexpr Index kLargestResult = 30000;

Node layer_of(std::string_view op) {
  Node layer;
  set(layer, "op", op);
  return layer;
}

}  // namespace

struct LayerGenerator::Network {
  std::vector<Node> layers;
  // Of the last result that can feed a layer. Before there is one, the name is empty.
  Shape shape;
  std::string last;
};

std::string LayerGenerator::network() {
  Network network{.shape = input_shape()};
  const Index count = between(2, 5);
  while (std::ssize(network.layers) < count && element_count(network.shape) <= kLargestResult) {
    if (!network.last.empty() && network.shape.size() == 4 && chance(15)) {
      append_residual(network);
    } else if (const std::optional<Node> layer = draw_layer(next_kind(network), network)) {
      append(network, *layer);
    }
  }
  // The RTL's requantiser has a way of its own for plain sums.
  if (std::optional<Node> sums = draw_layer(Linear{}, network); sums && chance(10)) {
    set(*sums, "output", parse_yaml("{type: int32}", "random layers"));
    set(*sums, "activation", "none");
    append(network, *sums);
  }
  std::vector<std::string> texts;
  for (const Node& layer : network.layers) texts.push_back(to_inline_yaml(layer));
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string LayerGenerator::layer(const LayerKind& kind) {
  while (true) {
    Network network{.shape = input_shape()};
    if (const std::optional<Node> drawn = draw_layer(kind, network);
        drawn && append(network, *drawn))
      return to_inline_yaml(network.layers[0]);
  }
}

std::string LayerGenerator::winograd_layer() {
  const auto groups = pick<Index>({1, 1, 1, 2, 7});
  const Shape input{between(1, 2),
                    groups * pick<Index>({1, between(1, 12), between(1, 70 / groups)}),
                    between(3, 15), between(3, 15)};
  Node layer = parse_yaml("{op: conv, algorithm: winograd, kernel: 3, output: {type: int32}}",
                          "random layers");
  set(layer, "padding", Shape{between(0, 4), between(0, 4), between(0, 4), between(0, 4)});
  set(layer, "groups", groups);
  set(layer, "filters", groups * pick<Index>({1, between(1, 70 / groups)}));
  set(layer, "input", random_tensor(*this, input));
  set(layer, "weights", random_tensor(*this, {}));
  return to_inline_yaml(layer);
}

// Mostly feature maps. Otherwise a long vector, a matrix, or many short axes.
Shape LayerGenerator::input_shape() {
  if (chance(75))
    return {pick<Index>({1, 1, 2, 3}), between(1, 24), between(1, 20), between(1, 20)};
  Shape shape(chance(20) ? 5 : between(1, 6));
  const Index longest = shape.size() == 1 ? 700 : shape.size() == 2 ? 170 : 5;
  for (Index& extent : shape) extent = between(1, longest);
  return shape;
}

// Windows have the most cases, so they get more than their share of the feature maps.
const LayerKind& LayerGenerator::next_kind(const Network& network) {
  if (!network.layers.empty() && network.shape.size() == 4 && chance(65))
    return *find_layer_kind(pick({Conv::kName, Conv::kName, Conv::kName, Conv::kName, Conv::kName,
                                  Conv::kName, MaxPool::kName, AvgPool::kName}));
  return layer_kinds()[between(0, std::ssize(layer_kinds()) - 1)];
}

std::optional<Node> LayerGenerator::draw_layer(LayerKind kind, const Network& network) {
  StepSettings settings;
  const LayerKeys keys = keys_of(kind, settings);
  RandomLayer drawn{*this, network.shape};
  if (!std::visit([&](auto& op) { return op.draw(drawn); }, kind)) return std::nullopt;
  // A layer that makes up all its inputs mostly comes first.
  const bool follows = std::ranges::count(drawn.inputs, std::optional<Shape>()) > 0;
  if (!follows && !network.layers.empty() && chance(90)) return std::nullopt;

  Node layer = layer_of(name_of(kind));
  std::vector<Node> inputs;
  for (const std::optional<Shape>& shape : drawn.inputs) {
    const bool generated = shape || network.last.empty();
    inputs.push_back(generated ? random_operand(*this, shape.value_or(network.shape))
                               : node_of(network.last));
  }
  if (!inputs.empty()) set(layer, "input", inputs);
  draw_keys(*this, keys, layer);
  return layer;
}

// Nothing if the reader refuses the layer, as it does some combinations of keys.
std::optional<Workload> LayerGenerator::built_with(const Network& network, const Node& layer) {
  std::vector<Node> layers = network.layers;
  layers.push_back(layer);
  Node document;
  set(document, "layers", layers);
  try {
    const LoadedWorkload loaded = session_.load_workload({.source = document});
    if (rtl_) session_.check_fits_rtl(*loaded, *rtl_);
    return *loaded;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool LayerGenerator::append(Network& network, Node layer) {
  set(layer, "name", fmt::format("l{}", network.layers.size()));
  const std::optional<Workload> workload = built_with(network, layer);
  if (!workload) return false;
  // Only now is it known how many filters there are.
  if (const auto weights = workload->steps.back().weights; weights && chance(20)) {
    std::vector<double> scales(workload->operands[*weights].shape[0]);
    for (double& scale : scales) scale = to_real(between(1, 9)) / 4096;
    Node by_filter = layer;
    Node spec;
    set(spec, "scale", scales);
    set(by_filter, "weights", spec);
    if (built_with(network, by_filter)) layer = by_filter;
  }
  network.layers.push_back(layer);
  if (const Operand& output = workload->output(workload->layers.back());
      size_of(output.quantization.type) <= 2 || output.bound > 0) {
    network.shape = output.shape;
    network.last = workload->layers.back().name;
  }
  return true;
}

// The pattern that the compiler fuses: a convolution whose input is added to its result.
void LayerGenerator::append_residual(Network& network) {
  const std::string shortcut = network.last;
  Node conv = layer_of(Conv::kName);
  set(conv, "input", shortcut);
  set(conv, "filters", network.shape[1]);
  set(conv, "kernel", pick({1, 3}));
  set(conv, "padding", "same");
  set(conv, "bias", true);
  if (!append(network, conv)) return;
  Node add = draw_layer(Add{}, network).value();
  set(add, "input",
      chance(50) ? std::array{shortcut, network.last} : std::array{network.last, shortcut});
  append(network, add);
}

}  // namespace packsim
