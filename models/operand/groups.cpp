#include "models/operand/groups.h"

#include <fmt/format.h>

#include <bit>
#include <span>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

// Generated nibbles reach 7 and their zero points 1, so these multipliers keep them within int8.
constexpr std::array kGeneratedMultipliers{8, 15};
constexpr std::array kGeneratedZeroPoints{-1, 1};
constexpr int kGeneratedReach = 88;  // of an even spread that has their variance

Shape shape_of_groups(const Operand& weights) {
  return {weights.shape[0], ceil_div(weights.shape[1], weights.groups.value().size)};
}

void check_tensor(const Tensor* values, const Shape& shape, std::string_view name,
                  std::array<int, 2> ends, const std::string& key) {
  if (values == nullptr) return;
  if (values->shape() != shape || is_wide(values->type())) {
    throw KeyError(
        key, fmt::format("the {} are {} {}; they must be int8 {}", name, name_of(values->type()),
                         to_text(values->shape()), to_text(shape)));
  }
  for (Index i = 0; i < values->size(); ++i) {
    if (values->at(i) >= ends[0] && values->at(i) <= ends[1]) continue;
    throw KeyError(key,
                   fmt::format("the {} have {} at {}; keep them from {} to {}", name, values->at(i),
                               to_text(coordinates(shape, i)), ends[0], ends[1]));
  }
}

void check_expansion(const Operand& weights, const std::string& key) {
  const WeightGroups groups = group_values(weights);
  const Index channels = weights.shape[1];
  const auto* nibbles = reinterpret_cast<const std::int8_t*>(weights.file->data());
  for (Index g = 0; g < groups.multipliers->size(); ++g) {
    const Index filter = g / ceil_div(channels, groups.size);
    const Range own = block_of(g % ceil_div(channels, groups.size), groups.size, channels);
    const auto ends =
        std::ranges::minmax(std::span(nibbles + filter * channels + own.first, own.count));
    for (const int nibble : {int{ends.min}, int{ends.max}}) {
      const int weight = (nibble - groups.zero_points->at(g)) * groups.multipliers->at(g);
      const auto refusal = [&](const std::string& why) {
        return KeyError(key, fmt::format("filter {} has {} in the group from channel {} on, {}",
                                         filter, nibble, own.first, why));
      };
      if (nibble < kLowestInt4 || nibble > kHighestInt4)
        throw refusal("which is no int4; use -8 to 7");
      if (weight < INT8_MIN || weight > INT8_MAX)
        throw refusal(fmt::format("which expands to {}; keep that within int8", weight));
    }
  }
}

std::shared_ptr<const Tensor> filled(const Operand& weights, const char* name, int usual,
                                     std::array<int, 2> ends) {
  auto values = std::make_shared<Tensor>(shape_of_groups(weights), Type::int8);
  if (!weights.generator) {
    std::fill_n(values->data(), values->size(), usual);
    return values;
  }
  const RandomStream stream = weights.generator->stream.branch(name);
  for (Index i = 0; i < values->size(); ++i)
    values->set(i, ends[0] + static_cast<int>(stream.word(i) % (ends[1] - ends[0] + 1)));
  return values;
}

}  // namespace

void set_groups(Operand& weights, const TensorSpec& spec, const std::string& key) {
  const WeightGroups& groups = weights.groups.emplace(spec.groups.value());
  if (!std::has_single_bit(static_cast<std::uint64_t>(groups.size)))
    throw KeyError(key, fmt::format("a group of {} is no power of two; use one", groups.size));
  if (!weights.is(Type::int8))
    throw KeyError(key, "the file of int4 weights has a nibble in each int8; save it so");
  if (spec.zero_point.value_or(0) != 0 || !spec.filter_zero_points.empty())
    throw KeyError(key, "the zero points of int4 weights are their groups'; give them there");
  if (!spec.file && (spec.range || groups.multipliers || groups.zero_points)) {
    throw KeyError(key,
                   "generated int4 weights make their own range, multipliers and zero points; "
                   "remove those, or give a file");
  }
  const Shape shape = shape_of_groups(weights);
  check_tensor(groups.multipliers.get(), shape, "multipliers", {1, kLargestGroupMultiplier}, key);
  check_tensor(groups.zero_points.get(), shape, "zero_points", {kLowestInt4, kHighestInt4}, key);
  if (spec.file) check_expansion(weights, key);
  const int reach = spec.file && !groups.multipliers ? kHighestInt4 : kGeneratedReach;
  weights.expected = expected_in_range(weights.quantization, -reach, reach);
  if (weights.generator) {
    weights.generator->low = -kHighestInt4;
    weights.generator->high = kHighestInt4;
  }
}

WeightGroups group_values(const Operand& weights) {
  WeightGroups groups = weights.groups.value();
  if (!groups.multipliers)
    groups.multipliers = filled(weights, "multipliers", 1, kGeneratedMultipliers);
  if (!groups.zero_points)
    groups.zero_points = filled(weights, "zero_points", 0, kGeneratedZeroPoints);
  return groups;
}

}  // namespace packsim
