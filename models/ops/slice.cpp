#include "models/ops/slice.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys Slice::keys(StepSettings& /*s*/) {
  constexpr Index kFar = Index{1} << 62;
  return {{"starts", key::Wholes{&starts, -kFar, INT64_MAX}, Presence::required},
          {"ends", key::Wholes{&ends, -kFar, INT64_MAX}, Presence::required},
          axes_key(axes),
          {"steps", key::Wholes{&steps, -kLongestAxis, kLongestAxis}}};
}

std::vector<AxisCut> Slice::cuts(const Shape& input) const {
  const auto fits = [&](const Shape& list) { return list.empty() || list.size() == starts.size(); };
  if (ends.size() != starts.size() || !fits(axes) || !fits(steps))
    throw KeyError("starts",
                   "starts, ends, axes and steps differ in length; give one of each for an axis");
  if (std::ranges::count(steps, 0) > 0) throw KeyError("steps", "a step is 0; use any other");
  named_axes(axes, input.size());
  std::vector<AxisCut> all;
  for (const Index extent : input) all.push_back({.count = extent});
  for (Index i = 0; i < std::ssize(starts); ++i) {
    const std::size_t axis = resolve_axis(axes.empty() ? i : axes[i], input.size());
    all[axis] = cut_axis(input[axis], starts[i], ends[i], steps.empty() ? 1 : steps[i]);
  }
  return all;
}

Shape Slice::shape(const InputShapes& inputs) const {
  Shape shape;
  for (const AxisCut& cut : cuts(inputs[0])) {
    if (cut.count == 0)
      throw KeyError("ends", fmt::format("nothing of axis {} is left; let its end lie beyond its "
                                         "start, in the direction of its step",
                                         shape.size()));
    shape.push_back(cut.count);
  }
  return shape;
}

RunsByAxis Slice::runs(const Shape& input) const {
  RunsByAxis all;
  for (const AxisCut& cut : cuts(input)) all.push_back({{0, cut.count, cut.first, cut.step}});
  return all;
}

std::optional<Index> Slice::view_offset(const Shape& input) const {
  const std::vector<AxisCut> all = cuts(input);
  Index offset = 0;
  bool several = false;  // an earlier axis has more than one index
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    if (all[axis].step != 1 || (several && all[axis].count != input[axis])) return std::nullopt;
    several = several || all[axis].count > 1;
    offset = offset * input[axis] + all[axis].first;
  }
  return offset;
}

bool Slice::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  for (Index axis = 0; axis < std::ssize(layer.previous); ++axis) {
    const bool last_chance = axes.empty() && axis + 1 == std::ssize(layer.previous);
    if (!random.chance(40) && !last_chance) continue;
    const Index size = layer.previous[axis];
    const Index first = random.between(0, size - 1);
    const Index last = random.between(first, size - 1);
    const auto step = random.pick<Index>({1, 1, 1, 2, 3, -1, -2});
    axes.push_back(axis);
    starts.push_back(step > 0 ? first : last);
    ends.push_back(step > 0 ? last + 1 : first - 1 - size);
    steps.push_back(step);
  }
  return true;
}

}  // namespace packsim
