#include "sim/formats/onnx/int4_weights.h"

#include <cmath>
#include <span>

#include "models/tensor/axes.h"
#include "models/tensor/int4.h"
#include "sim/document/compose.h"
#include "sim/formats/onnx/attributes.h"

namespace packsim::onnx_import {
namespace {

// Where a filter has one scale. Larger groups would save little, and make the blocks coarse.
constexpr Index kGroupWithoutBlocks = 128;

struct Group {
  double scale = 0;  // not negative
  int zero_point = 0;
  int lowest = 0;  // of its nibbles, less the zero point
  int highest = 0;
  double energy = 0;  // the sum of their squares

  // The nearest to its scale in these units, of those that keep it within int8.
  int multiplier(double unit) const {
    const int most = std::min({kLargestGroupMultiplier, INT8_MAX / std::max(highest, 1),
                               INT8_MIN / std::min(lowest, -1)});
    return static_cast<int>(std::clamp<double>(std::nearbyint(scale / unit), 1, most));
  }
  double squared_error(double unit) const {
    return energy * std::pow(multiplier(unit) * unit - scale, 2);
  }
};

// Reads a DequantizeLinear's inputs by filter and channel, as signed nibbles.
class BlockedWeights {
 public:
  BlockedWeights(const Graph& graph, const Op& source, const WeightLayout& layout)
      : layout_(layout),
        block_(source.integer("block_size", 0)),
        shift_(graph.input(source, 0).element == Element::uint4 ? kLowestInt4 : 0),
        nibbles_(graph.input(source, 0).numbers()),
        scales_(graph.input(source, 1).numbers()),
        zero_points_(source.has_input(2) ? graph.input(source, 2).numbers() : Numbers{0}) {}

  // Also writes its nibbles. Under a negative scale they are mirrored, with their zero point.
  Group take(Index filter, Range channels, Tensor& nibbles) const {
    const double scale = of_block(scales_, filter, channels.first);
    const auto stored = [&](double number) {
      const int nibble = static_cast<int>(number) + shift_;
      return scale < 0 ? -1 - nibble : nibble;
    };
    Group group{std::abs(scale), stored(of_block(zero_points_, filter, channels.first))};
    for (Index c = channels.first; c < channels.end(); ++c) {
      const int nibble =
          scale == 0 ? group.zero_point : stored(at(nibbles_, filter, c, layout_.shape[1]));
      nibbles.set(filter * layout_.shape[1] + c, nibble);
      const int steps = nibble - group.zero_point;
      group.lowest = std::min(group.lowest, steps);
      group.highest = std::max(group.highest, steps);
      group.energy += steps * steps;
    }
    return group;
  }

 private:
  double at(const Numbers& matrix, Index filter, Index column, Index columns) const {
    return matrix.at(layout_.transposed ? column * layout_.shape[0] + filter
                                        : filter * columns + column);
  }
  double of_block(const Numbers& all, Index filter, Index channel) const {
    if (block_ == 0 || all.size() == 1) return for_filter(all, filter);
    return at(all, filter, channel / block_, ceil_div(layout_.shape[1], block_));
  }

  const WeightLayout& layout_;
  Index block_;
  int shift_;
  Numbers nibbles_, scales_, zero_points_;
};

// The filter's scale with the least error, of those at which its coarsest group is exact.
double unit_of(std::span<const Group> groups) {
  const double coarsest = std::ranges::max(groups, {}, &Group::scale).scale;
  if (coarsest < 1e-25) return 1e-25;
  std::pair<double, double> best{INFINITY, coarsest};
  for (int multiplier = kLargestGroupMultiplier; multiplier >= 1; --multiplier) {
    double error = 0;
    for (const Group& group : groups) error += group.squared_error(coarsest / multiplier);
    best = std::min(best, {error, coarsest / multiplier});
  }
  return best.second;
}

// Nothing if no group of packsim's lies within one block.
std::optional<Index> group_size(const Graph& graph, const Op& source, const WeightLayout& layout) {
  const Index block = source.integer("block_size", 0);
  if (!has_several_scales(graph, source)) return kGroupWithoutBlocks;
  const bool by_filter = resolve_axis(source.integer("axis", 1), 2) == layout.filter_axis;
  if (block == 0) return by_filter ? std::optional(kGroupWithoutBlocks) : std::nullopt;
  if (by_filter || block % kSmallestGroup != 0) return std::nullopt;
  return std::min(block & -block, kGroupWithoutBlocks);
}

Node file_of(std::shared_ptr<const Tensor> values) {
  Node node;
  set_file(node, std::move(values));
  return node;
}

}  // namespace

std::optional<Node> int4_tensor(Graph& graph, const std::string& value,
                                const WeightLayout& layout) {
  const Op& source = graph.maker(value);
  if (source.type != "DequantizeLinear" || !is_nibble(graph.input(source, 0).element) ||
      layout.shape.size() != 2 || !graph.values.at(value).constant())
    return std::nullopt;
  const std::optional<Index> size = group_size(graph, source, layout);
  if (!size) return std::nullopt;
  require(element_count(layout.shape) > 0);

  const BlockedWeights given(graph, source, layout);
  std::vector<Group> groups(ceil_div(layout.shape[1], *size));
  const auto nibbles = std::make_shared<Tensor>(layout.shape, Type::int8);
  const auto multipliers =
      std::make_shared<Tensor>(Shape{layout.shape[0], std::ssize(groups)}, Type::int8);
  const auto zero_points = std::make_shared<Tensor>(*multipliers);
  Numbers units;
  double error = 0;
  double energy = 0;
  for (Index filter = 0, next = 0; filter < layout.shape[0]; ++filter) {
    for (Index g = 0; g < std::ssize(groups); ++g) {
      groups[g] = given.take(filter, block_of(g, *size, layout.shape[1]), *nibbles);
      if (!(groups[g].scale < 1e29)) throw Unsupported("with a scale that is not finite");
    }
    const double unit = units.emplace_back(unit_of(groups));
    for (const Group& group : groups) {
      multipliers->set(next, group.multiplier(unit));
      zero_points->set(next++, group.zero_point);
      error += group.squared_error(unit);
      energy += group.energy * group.scale * group.scale;
    }
  }
  // A float's own rounding is no departure.
  if (error > 1e-12 * energy) {
    graph.approximate = true;
    graph.note(
        "the scales of int4 weights' blocks are rounded to whole multiples of one for each "
        "filter, which moves those weights by a few percent");
  }

  Node described;
  set(described, "size", *size);
  set(described, "multipliers", file_of(multipliers));
  set(described, "zero_points", file_of(zero_points));
  Node node = file_of(nibbles);
  set(node, "type", "int4");
  set(node, "scale", units);
  set(node, "groups", described);
  return node;
}

}  // namespace packsim::onnx_import
