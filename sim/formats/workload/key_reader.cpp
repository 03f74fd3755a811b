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
  void operator()(const key::Pair& k) const { *k.field = read_pair(node_, 1); }

  void operator()(const key::PoolKernel& k) const {
    if (lower_case(node_.scalar) != "global") {
      k.window->kernel = k.window->stride = read_pair(node_, 1);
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
    } else if (node_.is_list() && node_.items.size() != 2) {
      if (node_.items.size() != 4)
        node_.expected("n, [height, width] or [top, left, bottom, right]");
      std::ranges::copy(node_.integers(0, kLongestAxis), k.window->padding.begin());
    } else {
      const auto [height, width] = read_pair(node_, 0);
      k.window->padding = {height, width, height, width};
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

  void operator()(const key::Lengths& k) const { *k.field = read_lengths(context_, node_, seed_); }
  void operator()(const key::Weights& k) const { *k.field = read_weights(context_.files, node_); }
  void operator()(const key::Bias& k) const { *k.field = read_bias(context_.files, node_); }
  void operator()(const key::Output& k) const { *k.field = read_output(context_.files, node_); }

  void operator()(const key::IndexOutput& k) const {
    const OutputSpec output = read_output(context_.files, node_);
    *k.field = output.type.value_or(*k.field);
    if (size_of(*k.field) == 1 || output.scale || output.zero_point) {
      throw KeyError("output", "indices are plain integers; give only a type of int64 or int32");
    }
  }

  void operator()(const key::PartWeights& k) const { read_parts(k, read_weights); }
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
