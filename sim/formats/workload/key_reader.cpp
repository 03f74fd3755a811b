#include "sim/formats/workload/key_reader.h"

#include <fmt/format.h>

#include "models/ops/common/window.h"
#include "models/tensor/errors.h"
#include "sim/document/spelling.h"
#include "sim/formats/workload/lengths_file.h"
#include "sim/formats/workload/tensor_keys.h"

namespace packsim {
namespace {

std::array<Index, 2> read_pair(const Node& node, Index min) {
  if (!node.is_list()) return {node.integer(min, kLongestAxis), node.integer(min, kLongestAxis)};
  if (node.items.size() != 2) node.expected("a number, or [height, width]");
  return {node.items[0].integer(min, kLongestAxis), node.items[1].integer(min, kLongestAxis)};
}

// n, or one for each axis.
void read_sizes(const Node& node, const key::Pair& k) {
  const bool deep = k.depth != nullptr && node.is_list() && node.items.size() == 3;
  if (deep) {
    const Shape all = node.integers(1, kLongestAxis);
    *k.field = {all[1], all[2]};
    *k.depth = all[0];
  } else {
    *k.field = read_pair(node, 1);
    if (k.depth != nullptr) *k.depth = (*k.field)[0];
  }
  if (k.listed != nullptr && node.is_list()) (deep ? k.listed->three : k.listed->two) = true;
}

// n, one for each axis, or one for each end.
void read_padding(const Node& node, Window& window) {
  Shape ends =
      node.is_list() ? node.integers(0, kLongestAxis) : Shape(6, node.integer(0, kLongestAxis));
  if (const Shape each = ends; each.size() == 2 || each.size() == 3)
    ends.insert(ends.end(), each.begin(), each.end());
  if (ends.size() != 4 && ends.size() != 6)
    node.expected("n, [height, width] or [top, left, bottom, right]");
  const std::size_t axes = ends.size() / 2;
  window.padding = {ends[axes - 2], ends[axes - 1], ends.end()[-2], ends.back()};
  if (axes == 3) window.depth.padding = {ends[0], ends[3]};
  if (node.is_list()) (axes == 3 ? window.listed.three : window.listed.two) = true;
}

std::shared_ptr<const SampledFunction> read_table(const Node& node) {
  node.allow({"table", "scale", "zero_point", "interpolate"});
  const Node& values = node.require("table");
  if (!values.is_list() || values.items.size() != kTableEntries)
    values.expected("a list of 256 numbers");
  auto table = std::make_shared<SampledFunction>();
  for (int i = 0; i < kTableEntries; ++i) table->values[i] = values.items[i].number(-1e30, 1e30);
  const Node* interpolate = node.find("interpolate");
  table->axis = {node.require("scale").number(1e-30, 1e30),
                 static_cast<std::int32_t>(node.require("zero_point").integer(-(1 << 23), 1 << 23)),
                 interpolate == nullptr || interpolate->boolean()};
  return table;
}

void read_function(const Node& node, StepSettings& settings) {
  if (node.is_map() && node.find("table") != nullptr) {
    settings.activation = Activation::table;
    settings.function.table = read_table(node);
    return;
  }
  settings.activation =
      Activation((node.is_map() ? node.require("function") : node).choice(kActivationNames));
  if (!node.is_map()) return;
  std::vector<std::string_view> names{"function"};
  if (has_alpha(settings.activation)) names.emplace_back("alpha");
  if (has_beta(settings.activation)) names.emplace_back("beta");
  node.allow(names);
  if (const Node* alpha = node.find("alpha")) settings.function.alpha = alpha->number(-1e6, 1e6);
  if (const Node* beta = node.find("beta")) settings.function.beta = beta->number(-1e6, 1e6);
}

// Reads one value, by the type of its key.
class ValueReader {
 public:
  ValueReader(ReadContext& context, const Node& layer, const Node& value, std::uint64_t seed)
      : context_(context), layer_(layer), node_(value), seed_(seed) {}

  void operator()(const key::Whole& k) const { *k.field = node_.integer(k.min, k.max); }
  void operator()(const key::Wholes& k) const { *k.field = node_.integers(k.min, k.max); }
  void operator()(const key::Real& k) const { *k.field = node_.number(k.min, k.max); }
  void operator()(const key::Flag& k) const { *k.field = node_.boolean(); }
  void operator()(const key::Choice& k) const { k.set(node_.choice(k.names)); }
  void operator()(const key::Pair& k) const { read_sizes(node_, k); }
  void operator()(const key::Function& k) const { read_function(node_, *k.settings); }
  void operator()(const key::Reals& k) const {
    if (!node_.is_list()) node_.expected("a list of numbers");
    for (const Node& item : node_.items) k.field->push_back(item.number(k.min, k.max));
  }

  void operator()(const key::PoolKernel& k) const {
    if (lower_case(node_.scalar) != "global") {
      read_sizes(node_, k.window->kernel_key());
      read_sizes(node_, k.window->stride_key());
      return;
    }
    k.window->global = true;
    for (const std::string_view name : key::PoolKernel::kNotWithGlobal) {
      if (const Node* spare = layer_.find(name))
        spare->key_where.fail("a global pool takes the whole map once; remove '" + spare->key +
                              "'");
    }
  }

  void operator()(const key::Padding& k) const {
    if (node_.is_scalar() && !parse_number(node_.scalar)) {
      k.window->same = node_.choice(key::Padding::kWords) == 1;
    } else {
      read_padding(node_, *k.window);
    }
  }

  void operator()(const key::ProductSizes& k) const {
    if (!node_.is_list()) node_.expected("a list of [M, K, N]");
    for (const Node& size : node_.items) {
      if (!size.is_list() || size.items.size() != 3) size.expected("a list of [M, K, N]");
      k.field->push_back({size.items[0].integer(0, kLongestAxis),
                          size.items[1].integer(1, kLongestAxis),
                          size.items[2].integer(0, kLongestAxis)});
    }
  }

  void operator()(const key::Lengths& k) const {
    *k.field = read_lengths(context_, node_, seed_);
    if (k.field->tokens() == 0 && !k.may_all_be_zero)
      node_.fail("the batch has no tokens; give a length of 1 or more");
  }
  void operator()(const key::Weights& k) const { *k.field = read_weights(context_.files, node_); }
  void operator()(const key::Bias& k) const { *k.field = read_bias(context_.files, node_); }
  void operator()(const key::Output& k) const { *k.field = read_output(context_.files, node_); }

  void operator()(const key::IndexOutput& k) const {
    const OutputSpec output = read_output(context_.files, node_);
    *k.field = output.type.value_or(*k.field);
    if (size_of(*k.field) < 4 || output.scale || output.zero_point) {
      throw KeyError("output", "indices are plain integers; give only a type of int64 or int32");
    }
  }

  void operator()(const key::PartWeights& k) const { read_parts(k, read_weights); }
  void operator()(const key::PartCaches& k) const { read_parts(k, read_tensor); }
  void operator()(const key::PartOutputs& k) const { read_parts(k, read_output); }
  void operator()(const key::PartBias& k) const {
    if (!node_.is_scalar()) return read_parts(k, read_bias);
    if (!node_.boolean()) return;
    auto& all = k.field->emplace_back();
    for (const std::string_view part : k.parts) all[part] = {};
  }

  void operator()(const key::Algorithm& k) const {
    *k.field = Mapping::Algorithm(node_.choice(kAlgorithmNames));
  }

  void operator()(const key::Pins& k) const {
    std::vector<std::string_view> names{"lanes", "keep", "result"};
    for (const MappingSize& size : kMappingSizes) names.push_back(size.key);
    if (k.pool) std::erase_if(names, [](std::string_view name) { return !applies_to_pools(name); });
    node_.allow(names);

    Mapping& m = *k.field;
    for (const MappingSize& size : kMappingSizes) {
      if (const Node* value = node_.find(size.key)) m.*size.field = value->integer(1, kLongestAxis);
    }
    if (const Node* lanes = node_.find("lanes"))
      m.lanes = Mapping::Lanes(lanes->choice(kLanesNames));
    if (const Node* keep = node_.find("keep")) m.keep = Mapping::Keep(keep->choice(kKeepNames));
    if (const Node* result = node_.find("result"))
      m.result = Mapping::Result(result->choice(kResultNames));
  }

  void operator()(const key::TechniqueFlags& k) const {
    std::vector<std::string_view> names;
    for (const TechniqueKey& flag : k.flags) names.push_back(flag.key);
    node_.allow(names);
    for (const auto& [name, field] : k.flags) {
      if (const Node* given = node_.find(name)) k.field->*field = given->boolean();
    }
  }

 private:
  // A map by part, or a list with one for each copy. `read` gives a Spec, or an optional one.
  template <class Spec, class Read>
  void read_parts(const key::ForParts<Spec>& k, Read read) const {
    if (node_.is_list() && std::ssize(node_.items) != *k.copies) {
      node_.fail(fmt::format("'{}' lists {} copies, but repeat is {}; give one map for each copy",
                             node_.key, node_.items.size(), *k.copies));
    }
    for (const Node& copy : node_.is_list() ? std::span(node_.items) : std::span(&node_, 1)) {
      copy.allow({k.parts.begin(), k.parts.end()});
      auto& specs = k.field->emplace_back();
      for (const std::string_view part : k.parts) {
        const Node* given = copy.find(part);
        if (given == nullptr) continue;
        if (const std::optional<Spec> spec = read(context_.files, *given)) specs[part] = *spec;
      }
    }
  }

  ReadContext& context_;
  const Node& layer_;
  const Node& node_;
  std::uint64_t seed_;
};

}  // namespace

void read_keys(ReadContext& context, const Node& layer, const LayerKeys& keys, std::uint64_t seed) {
  for (const LayerKey& key : keys) {
    const Node* value =
        key.presence == Presence::required ? &layer.require(key.name) : layer.find(key.name);
    if (value != nullptr) std::visit(ValueReader(context, layer, *value, seed), key.value);
  }
}

}  // namespace packsim
