#include "sim/verify/layer_dice.h"

#include <fmt/format.h>

#include "sim/formats/workload_file.h"
#include "sim/formats/yaml.h"

namespace packsim {

std::string LayerDice::tensor(const Shape& shape) {
  const bool is_unsigned = chance(30);
  const Index zero_point = (chance(50) ? between(-128, 127) : 0) + (is_unsigned ? 128 : 0);
  return fmt::format("{{{}type: {}, zero_point: {}}}",
                     shape.empty() ? "" : "shape: " + to_text(shape) + ", ",
                     is_unsigned ? "uint8" : "int8", zero_point);
}

std::string LayerDice::finish() {
  const std::string activation = pick({"none", "none", "relu", "relu6", "gelu"});
  const Index zero_point = between(-60, 60);
  if (chance(60)) return "activation: " + activation;
  const bool is_unsigned = chance(50);
  return fmt::format("activation: {}, output: {{type: {}, zero_point: {}}}", activation,
                     is_unsigned ? "uint8" : "int8", zero_point + (is_unsigned ? 128 : 0));
}

std::string LayerDice::window(const Shape& input, bool pool) {
  Shape kernel(2);
  Shape stride(2);
  Shape dilation(2);
  Shape padding(4);
  for (int a = 0; a < 2; ++a) {
    kernel[a] = pick<Index>({1, 1, 2, 3, 3, 3, 5, 7});
    stride[a] = pick<Index>({1, 1, 1, 2, 3});
    dilation[a] = pick<Index>({1, 1, 1, 2, 3});
    const Index most = pool ? (kernel[a] - 1) * dilation[a] : 4;
    padding[a] = chance(50) ? between(0, most) : 0;
    padding[a + 2] = chance(50) ? between(0, most) : 0;
    if ((kernel[a] - 1) * dilation[a] >= input[2 + a] + padding[a] + padding[a + 2]) {
      padding[a] = padding[a + 2] = (kernel[a] - 1) * dilation[a];
    }
  }
  return fmt::format("kernel: {}, stride: {}, dilation: {}, padding: {}", to_text(kernel),
                     to_text(stride), to_text(dilation), chance(15) ? "same" : to_text(padding));
}

std::string LayerDice::on_maps(const Shape& input, const std::string& previous,
                               const std::string& name) {
  const Index channels = input[1];
  const Index kind = between(0, 9);
  const std::string end = finish();
  if (kind < 2) {
    const std::string geometry =
        chance(20) ? "kernel: global" : window(input, true) + (chance(30) ? ", ceil: true" : "");
    return fmt::format("{{name: {}, op: {}, {}, count_padding: {}}}", name,
                       kind == 0 ? "maxpool" : "avgpool", geometry, chance(50));
  }
  if (kind < 4) {
    const std::string operands =
        chance(50) ? name + "c, " + previous : previous + ", " + name + "c";
    return fmt::format(
        "{{name: {0}c, op: conv, filters: {1}, kernel: {2}, padding: same, bias: true}}, "
        "{{name: {0}, op: add, input: [{3}], {4}}}",
        name, channels, pick({1, 3}), operands, end);
  }
  Index groups = chance(40) ? pick<Index>({channels, channels, between(1, channels)}) : 1;
  while (channels % groups != 0) --groups;
  const Index filters = groups * (groups == 1 ? between(1, 40) : pick<Index>({1, 1, 2, 5}));
  std::string weights = tensor({});
  if (chance(20)) {
    std::vector<double> scales(filters);
    for (double& scale : scales) scale = static_cast<double>(between(1, 9)) / 4096;
    weights = fmt::format("{{scale: [{}]}}", fmt::join(scales, ", "));
  }
  const std::string geometry = window(input, false);
  const char* lanes = pick({"auto", "auto", "positions", "filters"});
  return fmt::format(
      "{{name: {}, op: conv, filters: {}, groups: {}, {}, weights: {}, bias: {}, {}, mapping: "
      "{{lanes: {}}}}}",
      name, filters, groups, geometry, weights, chance(50), end, lanes);
}

std::string LayerDice::next_layers(const Shape& input, const std::string& previous,
                                   const std::string& name) {
  if (input.size() == 4 && chance(70)) return on_maps(input, previous, name);
  const Index rank = std::ssize(input);
  const Index axis = between(0, rank - 1);
  const Index size = between(1, 40);
  const bool yes = chance(50);
  const std::string end = finish();
  Shape other = input;
  std::string keys;
  switch (between(0, 9)) {
    case 0: keys = fmt::format("op: linear, features: {}, bias: {}, {}", size, yes, end); break;
    case 1:
      other.resize(std::max<Index>(rank, 2));
      for (Index& extent : other) extent = chance(40) ? 1 : extent;
      other.end()[-2] = input.back();
      other.back() = size;
      keys = fmt::format("op: matmul, input: [{}, {}], {}", previous, tensor(other), end);
      break;
    case 2:
    case 3:
      other.erase(other.begin(), other.begin() + (chance(30) ? axis : 0));
      for (Index& extent : other) extent = chance(25) ? 1 : extent;
      keys = fmt::format("op: {}, input: [{}, {}], {}", yes ? "add" : "mul", tensor(other),
                         previous, end);
      break;
    case 4:
      other[axis] = size % 7 + 1;
      keys = fmt::format("op: concat, axis: {0}, input: [{1}, {2}, {1}]{3}", axis, previous,
                         tensor(other), yes ? ", " + end : "");
      break;
    case 5:
      for (Index i = 0; i < rank; ++i) other[i] = i;
      for (Index i = 1; i < rank; ++i) std::swap(other[i], other[between(0, i)]);
      keys = "op: transpose, axes: " + to_text(other);
      break;
    case 6:
      other.insert(other.begin() + axis, 1);
      std::reverse(other.begin(), other.end());
      keys = yes || rank > 5 ? fmt::format("op: flatten, axis: {}", axis)
                             : "op: reshape, shape: " + to_text(other);
      break;
    case 7: keys = "op: softmax"; break;
    case 8: keys = "op: gelu"; break;
    default:
      keys =
          yes ? "op: layernorm, bias: true" : fmt::format("op: layernorm, affine: {}", chance(50));
  }
  return fmt::format("{{name: {}, {}}}", name, keys);
}

std::string LayerDice::ragged_layer() {
  Shape lengths{between(1, 70)};
  for (Index i = between(0, 4); i > 0; --i) lengths.push_back(pick<Index>({0, 1, between(2, 40)}));
  std::rotate(lengths.begin(), lengths.begin() + between(0, std::ssize(lengths) - 1),
              lengths.end());
  const Index heads = between(1, 4);
  const Shape shape{Ragged(lengths).tokens(), heads * between(1, 24)};
  const std::array modes{pick({"none", "causal"}), pick({"ragged", "ragged", "padded"})};
  const std::string common = fmt::format(
      "name: l0, lengths: {}, heads: {}, mask: {}, batching: {}, {}", to_text(lengths), heads,
      modes[0], modes[1],
      techniques({"fused_tokens", "grain_padding", "split_tails", "fuse_tails", "balance"}));
  if (chance(50)) {
    const Shape sizes{between(1, 50), pick<Index>({1, 1, 2})};
    const std::array kinds{pick({"relu", "gelu"}), pick({"post", "pre"})};
    return fmt::format(
        "{{{}, op: encoder, input: {{}}, hidden: {}, ffn: {}, repeat: {}, bias: true, activation: "
        "{}, norm: "
        "{}}}",
        common, shape[1], sizes[0], sizes[1], kinds[0], kinds[1]);
  }
  const std::array inputs{tensor(shape), tensor(shape), tensor(shape)};
  return fmt::format("{{{}, op: attention, input: [{}]}}", common, fmt::join(inputs, ", "));
}

std::string LayerDice::techniques(std::initializer_list<const char*> keys) {
  std::vector<std::string> settings;
  for (const char* key : keys) settings.push_back(fmt::format("{}: {}", key, chance(80)));
  return fmt::format("techniques: {{{}}}", fmt::join(settings, ", "));
}

std::string LayerDice::vgemm_layer() {
  std::vector<std::string> sizes{to_text({between(1, 60), between(1, 100), between(1, 60)})};
  for (Index i = between(0, 5); i > 0; --i)
    sizes.push_back(to_text({between(0, 20), between(1, 40), between(0, 40)}));
  const std::array keys{tensor({}), tensor({}), techniques({"fuse_tails", "balance"}), finish()};
  return fmt::format("{{name: l0, op: vgemm, sizes: [{}], input: [{}, {}], {}, {}}}",
                     fmt::join(sizes, ", "), keys[0], keys[1], keys[2], keys[3]);
}

std::string LayerDice::triangular_layer() {
  Shape first{between(1, 90), between(1, 90)};
  const auto offset = pick<Index>({0, 0, between(-5, 5), between(-100, 100)});
  const std::string op = pick({"trmm", "trmm", "trmm", "tradd", "trmul"});
  const char* side = pick({"lower", "upper"});
  if (chance(25)) first.insert(first.begin(), 2);
  const Shape second = op == "trmm" ? Shape{first.back(), between(1, 50)} : first;
  const std::array keys{tensor(first), tensor(second), finish()};
  return fmt::format("{{name: l0, op: {}, triangle: {}, offset: {}, input: [{}, {}], {}}}", op,
                     side, offset, keys[0], keys[1], keys[2]);
}

std::string LayerDice::indices_layer() {
  const Shape sizes{between(0, 70), between(0, 70), between(-40, 40)};
  const std::array kinds{pick({"triu", "tril"}), pick({"int32", "int64"})};
  return fmt::format("{{op: {}_indices, rows: {}, cols: {}, offset: {}, output: {{type: {}}}}}",
                     kinds[0], sizes[0], sizes[1], sizes[2], kinds[1]);
}

std::string LayerDice::winograd_layer() {
  const auto groups = pick<Index>({1, 1, 1, 2, 7});
  const Shape input{between(1, 2),
                    groups * pick<Index>({1, between(1, 12), between(1, 70 / groups)}),
                    between(3, 15), between(3, 15)};
  const Shape padding{between(0, 4), between(0, 4), between(0, 4), between(0, 4)};
  const Index filters = groups * pick<Index>({1, between(1, 70 / groups)});
  const std::array tensors{tensor(input), tensor({})};
  return fmt::format(
      "{{op: conv, algorithm: winograd, kernel: 3, input: {}, weights: {}, groups: {}, filters: "
      "{}, padding: {}, output: {{type: int32}}}}",
      tensors[0], tensors[1], groups, filters, to_text(padding));
}

std::string LayerDice::network() {
  Shape shape{pick<Index>({1, 1, 2, 3}), between(1, 24), between(1, 20), between(1, 20)};
  if (chance(25)) {
    shape.resize(between(1, 6));
    for (Index& extent : shape)
      extent = between(1, shape.size() <= 2 ? 700 / std::ssize(shape) / std::ssize(shape) : 6);
  }
  std::string all =
      fmt::format("{{name: l0, op: reshape, input: {}, shape: {}}}", tensor(shape), to_text(shape));
  const Index first = between(0, 19);
  if (first < 4) all = ragged_layer();
  if (first == 4) all = vgemm_layer();
  if (first == 5 || first == 6) all = triangular_layer();
  // A reshaped tensor is row-major. Through a layer on maps, it can be blocked instead.
  if (all.find("reshape") != std::string::npos && shape.size() == 4 && chance(70)) {
    all = fmt::format("{{name: l0, op: maxpool, kernel: 1, input: {}}}", tensor(shape));
  }
  for (Index i = 1, count = between(1, 4); i <= count; ++i) {
    const Workload so_far = build_workload(parse_yaml("layers: [" + all + "]", "random layers"));
    const Shape& input = so_far.output(so_far.layers.back()).shape;
    if (element_count(input) > 30000) break;
    all += ", " + next_layers(input, so_far.layers.back().name, fmt::format("l{}", i));
  }
  if (chance(10)) all += ", {op: linear, features: 3, bias: true, output: {type: int32}}";
  if (chance(5)) all += ", " + indices_layer();
  return all;
}

}  // namespace packsim
