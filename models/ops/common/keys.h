// The table of an operator's keys. Each row has a name, and a typed pointer to the field that takes
// the value; what the field holds beforehand is the default. The YAML reader, the JSON Schema, the
// snapshot and the random layers each know every type of key, and no operator.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <variant>

#include "models/ops/common/settings.h"
#include "models/tensor/limits.h"
#include "models/tensor/ragged.h"

namespace packsim {

struct Window;

// Whether any list among a window's keys was written for two axes, or for three.
struct ListedAxes {
  bool two = false;
  bool three = false;
};

// What a user gives for the named steps of a layer: one map for all its copies, or one for each.
template <class Spec>
using ByPart = std::vector<std::map<std::string_view, Spec>>;

namespace key {

// ---- Plain values ----

// A field that starts outside [min, max] tells the operator that the key was left out.
struct Whole {
  Index* field;
  Index min = 1;
  Index max = kLongestAxis;
};
struct Wholes {
  Shape* field;
  Index min;
  Index max;
};
struct Real {
  double* field;
  double min;
  double max;
};
struct Reals {
  std::vector<double>* field;
  double min;
  double max;
};
struct Flag {
  bool* field;
};
// One of some words, which name the values of an enum in order, or false and true.
struct Choice {
  template <class Enum>
  Choice(Enum* field, std::span<const std::string_view> words)
      : names(words), set([field](std::size_t i) { *field = static_cast<Enum>(i); }) {}

  std::span<const std::string_view> names;
  std::function<void(std::size_t)> set;
};

// ---- Geometry ----

// n, or [height, width]. For a window that may have a depth, also [depth, height, width].
struct Pair {
  std::array<Index, 2>* field;
  Index* depth = nullptr;
  ListedAxes* listed = nullptr;
};
// A Pair, which is also the default stride; or `global`, which rules out these other keys.
struct PoolKernel {
  static constexpr std::array<std::string_view, 4> kNotWithGlobal{"stride", "dilation", "padding",
                                                                  "ceil"};
  Window* window;
};
// n, [height, width], [top, left, bottom, right], `valid` or `same`; with a depth in front
// if there is one.
struct Padding {
  static constexpr std::array<std::string_view, 2> kWords{"valid", "same"};
  Window* window;
};
// A list of [M, K, N].
struct ProductSizes {
  std::vector<std::array<Index, 3>>* field;
};
struct Lengths {
  Ragged* field;
  bool may_all_be_zero = false;
};

// ---- Tensors ----

struct Weights {
  std::optional<TensorSpec>* field;
};
// A tensor, or true for a generated one.
struct Bias {
  std::optional<TensorSpec>* field;
};
// A name; {function, alpha, beta}; or {table, scale, zero_point, interpolate}.
struct Function {
  StepSettings* settings;
};
struct Output {
  OutputSpec* field;
};
// An output that has only a type, of int32 or int64.
struct IndexOutput {
  Type* field;
};
// The first three, for each named step of a layer that has several.
template <class Spec>
struct ForParts {
  ByPart<Spec>* field;
  std::span<const std::string_view> parts;
  const Index* copies;  // its key must come earlier in the table
};
struct PartWeights : ForParts<TensorSpec> {};
struct PartBias : ForParts<TensorSpec> {};
struct PartOutputs : ForParts<OutputSpec> {};
// What the first input of each such step holds before it.
struct PartCaches : ForParts<TensorSpec> {};

// ---- How it runs; no value depends on these ----

struct Algorithm {
  Mapping::Algorithm* field;
};
struct Pins {
  Mapping* field;
  bool pool = false;  // which has fewer choices than a product
};
struct TechniqueFlags {
  Techniques* field;
  std::span<const TechniqueKey> flags = kTechniqueKeys;
};

}  // namespace key

enum class Presence { optional, required };

struct LayerKey {
  std::string_view name;
  std::variant<key::Whole, key::Wholes, key::Real, key::Reals, key::Function, key::Flag,
               key::Choice, key::Pair, key::PoolKernel, key::Padding, key::ProductSizes,
               key::Lengths, key::Weights, key::Bias, key::Output, key::IndexOutput,
               key::PartWeights, key::PartBias, key::PartOutputs, key::PartCaches, key::Algorithm,
               key::Pins, key::TechniqueFlags>
      value;
  Presence presence = Presence::optional;
};
// They are read in this order. Every layer also has `name` and `op`, and `input` if it has inputs.
using LayerKeys = std::vector<LayerKey>;

// What the user gave for a part of copy number `copy`.
template <class Spec>
std::optional<Spec> given_for(const ByPart<Spec>& copies, Index copy, std::string_view part) {
  if (copies.empty()) return std::nullopt;
  const auto& parts = copies[copies.size() == 1 ? 0 : copy];
  const auto found = parts.find(part);
  return found != parts.end() ? std::optional(found->second) : std::nullopt;
}

// The rows that many operators share.
inline LayerKey weights_key(StepSettings& s) { return {"weights", key::Weights{&s.weights}}; }
inline LayerKey bias_key(StepSettings& s) { return {"bias", key::Bias{&s.bias}}; }
inline LayerKey output_key(StepSettings& s) { return {"output", key::Output{&s.output}}; }
inline LayerKey mapping_key(StepSettings& s) { return {"mapping", key::Pins{&s.pinned}}; }
inline LayerKey activation_key(StepSettings& s) { return {"activation", key::Function{&s}}; }
inline LayerKey axis_key(Index& axis) {
  return {"axis", key::Whole{&axis, -Index{kMostAxes}, kMostAxes}};
}
inline LayerKey axes_key(Shape& axes) {
  return {"axes", key::Wholes{&axes, -Index{kMostAxes}, kMostAxes - 1}};
}
inline LayerKey epsilon_key(double& epsilon) { return {"epsilon", key::Real{&epsilon, 0, 1e6}}; }

}  // namespace packsim
