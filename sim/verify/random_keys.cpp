#include "sim/verify/random_keys.h"

#include "models/ops/common/window.h"
#include "sim/document/compose.h"

namespace packsim {
namespace {

// `offset` is the zero point as int8 has it.
Node eight_bits(bool is_unsigned, Index offset) {
  Node node;
  set(node, "type", is_unsigned ? "uint8" : "int8");
  set(node, "zero_point", offset + (is_unsigned ? 128 : 0));
  return node;
}

Node sixteen_bits(RandomChoices& random) {
  Node node;
  set(node, "type", "int16");
  set(node, "zero_point", random.chance(50) ? random.between(-20000, 20000) : 0);
  return node;
}

// The value of one key; nothing to leave it out.
class DrawnValue {
 public:
  using Value = std::optional<Node>;

  explicit DrawnValue(RandomChoices& random) : random_(random) {}

  Value operator()(const key::Whole& k) const {
    return only_if(*k.field >= k.min && *k.field <= k.max, *k.field);
  }
  Value operator()(const key::Wholes& k) const { return only_if(!k.field->empty(), *k.field); }
  Value operator()(const key::Real& k) const {
    const double value = std::clamp(*k.field * random_.pick({0.5, 1.0, 2.0}), k.min, k.max);
    return only_if(random_.chance(50), value);
  }
  Value operator()(const key::Flag& /*k*/) const { return node_of(random_.chance(50)); }
  Value operator()(const key::Choice& k) const { return node_of(word(k.names)); }
  Value operator()(const key::Reals& k) const { return only_if(!k.field->empty(), *k.field); }
  Value operator()(const key::Pair& k) const {
    if (k.listed == nullptr || !k.listed->three) return node_of(*k.field);
    return node_of(std::array{*k.depth, (*k.field)[0], (*k.field)[1]});
  }
  // Mostly those that the RTL's requantiser has.
  Value operator()(const key::Function& /*k*/) const {
    if (random_.chance(55)) return node_of(word(std::span(kActivationNames).first(3)));
    if (random_.chance(85)) return named_function();
    std::vector<double> values(kTableEntries);
    for (double& value : values) value = to_real(random_.between(-99, 99)) / 64;
    Node table;
    set(table, "table", values);
    set(table, "scale", random_.pick({0.01, 0.05}));
    set(table, "zero_point", random_.between(-20, 275));
    set(table, "interpolate", random_.chance(50));
    return table;
  }
  Value operator()(const key::ProductSizes& k) const { return node_of(*k.field); }

  Value operator()(const key::PoolKernel& k) const {
    return k.window->global ? node_of("global") : (*this)(k.window->kernel_key());
  }
  Value operator()(const key::Padding& k) const {
    if (k.window->same) return node_of("same");
    const auto [top, left, bottom, right] = k.window->padding;
    const auto [front, back] = k.window->depth.padding;
    return node_of(k.window->listed.three ? Shape{front, top, left, back, bottom, right}
                                          : Shape{top, left, bottom, right});
  }
  Value operator()(const key::Lengths& k) const {
    Shape lengths;
    for (Index s = 0; s < k.field->sequences(); ++s) lengths.push_back(k.field->length(s));
    return only_if(!lengths.empty(), lengths);
  }

  Value operator()(const key::Weights& /*k*/) const {
    if (Node int4, groups; random_.chance(15)) {
      set(groups, "size", random_.pick({32, 32, 64}));
      set(int4, "type", "int4");
      set(int4, "groups", groups);
      return int4;
    }
    return random_.chance(70) ? Value(random_operand(random_, {})) : std::nullopt;
  }
  Value operator()(const key::Bias& /*k*/) const { return only_if(random_.chance(50), true); }
  Value operator()(const key::Output& /*k*/) const {
    if (random_.chance(55)) return std::nullopt;
    if (Node wide; random_.chance(20)) {
      set(wide, "type", "int32");
      if (random_.chance(40)) set(wide, "scale", random_.pick({1e-9, 1e-6, 1e-3}));
      return wide;
    }
    if (random_.chance(30)) return sixteen_bits(random_);
    const bool is_unsigned = random_.chance(50);
    return eight_bits(is_unsigned, random_.between(-60, 60));
  }
  Value operator()(const key::IndexOutput& /*k*/) const {
    Node output;
    set(output, "type", random_.pick({"int32", "int64"}));
    return output;
  }
  Value operator()(const key::PartWeights& k) const { return one_part(k.parts, key::Weights{}); }
  Value operator()(const key::PartOutputs& k) const { return one_part(k.parts, key::Output{}); }
  // Such a range lies in either type of bytes.
  Value operator()(const key::PartCaches& k) const {
    if (!random_.chance(20)) return std::nullopt;
    Node tensor;
    Node parts;
    set(tensor, "range", Shape{0, random_.between(0, INT8_MAX)});
    set(parts, k.parts[random_.between(0, std::ssize(k.parts) - 1)], tensor);
    return parts;
  }
  Value operator()(const key::PartBias& /*k*/) const { return node_of(random_.chance(80)); }

  // Winograd is refused by most engines, so it has a layer of its own.
  Value operator()(const key::Algorithm& /*k*/) const {
    return only_if(random_.chance(10), "direct");
  }
  // Sizes would have to fit the buffers; these choices always do.
  Value operator()(const key::Pins& k) const {
    Node pins;
    set(pins, "keep", word(kKeepNames));
    if (!k.pool) set(pins, "lanes", word(kLanesNames));
    return only_if(random_.chance(60), pins);
  }
  Value operator()(const key::TechniqueFlags& k) const {
    Node flags;
    for (const TechniqueKey& flag : k.flags) set(flags, flag.key, random_.chance(80));
    return flags;
  }

 private:
  template <class T>
  static Value only_if(bool condition, const T& value) {
    return condition ? Value(node_of(value)) : std::nullopt;
  }
  std::string_view word(std::span<const std::string_view> words) const {
    return words[random_.between(0, std::ssize(words) - 1)];
  }
  // From GELU on, perhaps with its coefficients.
  Node named_function() const {
    const Index which = random_.between(3, std::ssize(kActivationNames) - 1);
    const auto activation = static_cast<Activation>(which);
    if (!has_alpha(activation) || random_.chance(50)) return node_of(kActivationNames[which]);
    Node function;
    set(function, "function", kActivationNames[which]);
    set(function, "alpha", random_.pick({0.1, 0.25, 1.5}));
    if (has_beta(activation)) set(function, "beta", random_.pick({0.25, 0.6}));
    return function;
  }
  template <class Key>
  Value one_part(std::span<const std::string_view> parts, const Key& key) const {
    const Value value = (*this)(key);
    if (!value) return std::nullopt;
    Node map;
    set(map, word(parts), *value);
    return map;
  }

  RandomChoices& random_;
};

}  // namespace

void draw_keys(RandomChoices& random, const LayerKeys& keys, Node& layer) {
  bool global = false;
  for (const LayerKey& key : keys) {
    if (const auto* kernel = std::get_if<key::PoolKernel>(&key.value))
      global = kernel->window->global;
    if (global && std::ranges::count(key::PoolKernel::kNotWithGlobal, key.name) > 0) continue;
    if (const auto value = std::visit(DrawnValue(random), key.value)) set(layer, key.name, *value);
  }
}

Node random_operand(RandomChoices& random, const Shape& shape) {
  if (random.chance(88)) return random_tensor(random, shape);
  Node tensor = sixteen_bits(random);
  if (!shape.empty()) set(tensor, "shape", shape);
  return tensor;
}

Node random_tensor(RandomChoices& random, const Shape& shape) {
  const bool is_unsigned = random.chance(30);
  Node tensor = eight_bits(is_unsigned, random.chance(50) ? random.between(-128, 127) : 0);
  if (!shape.empty()) set(tensor, "shape", shape);
  return tensor;
}

}  // namespace packsim
