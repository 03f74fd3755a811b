#include "models/ops/pad.h"

#include <fmt/format.h>

#include <cmath>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys Pad::keys(StepSettings& /*s*/) {
  return {{"pads", key::Wholes{&pads, 0, kLongestAxis}, Presence::required},
          {"mode", key::Choice(&mode, kModes)},
          {"value", key::Real{&value, -1e30, 1e30}}};
}

Shape Pad::shape(const InputShapes& inputs) const {
  Shape shape = inputs[0];
  if (pads.size() != 2 * shape.size()) {
    throw KeyError(
        "pads",
        fmt::format(
            "the input is {}, so it takes {} pads: one before each axis, and then one after each",
            to_text(shape), 2 * shape.size()));
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [before, after] = std::pair(pads[axis], pads[axis + shape.size()]);
    const Index most = mode == Mode::reflect ? shape[axis] - 1
                       : mode == Mode::wrap  ? shape[axis]
                                             : kLongestAxis;
    if (std::max(before, after) > most) {
      throw KeyError("pads",
                     fmt::format("axis {} has too few elements for that mode; pad it by at most {}",
                                 axis, most));
    }
    shape[axis] += before + after;
  }
  return shape;
}

RunsByAxis Pad::runs(const Shape& input) const {
  RunsByAxis all(input.size());
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const Index size = input[axis];
    Run before{.count = pads[axis]};
    Run after{.output = before.count + size, .count = pads[axis + input.size()]};
    if (mode == Mode::edge) {
      after.input = size - 1;
      before.step = after.step = 0;
    } else if (mode == Mode::reflect) {
      before.input = before.count;
      after.input = size - 2;
      before.step = after.step = -1;
    } else {
      before.input = size - before.count;
    }
    all[axis].push_back({.output = before.count, .count = size});
    for (const Run& run : {before, after}) {
      if (mode != Mode::constant && run.count > 0) all[axis].push_back(run);
    }
  }
  return all;
}

std::int32_t Pad::stored_value(const Quantization& q) const {
  return static_cast<std::int32_t>(std::clamp<double>(
      std::nearbyint(value / q.scale) + q.zero_point, lowest(q.type), highest(q.type)));
}

bool Pad::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  for (int side = 0; side < 2; ++side) {
    for (const Index size : layer.previous)
      pads.push_back(random.chance(40) ? random.between(0, std::min<Index>(size, 3)) : 0);
  }
  value = random.fraction() - 0.5;
  return true;
}

}  // namespace packsim
