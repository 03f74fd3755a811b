#include "models/ops/repetitions.h"

#include <fmt/format.h>

#include "models/tensor/axes.h"
#include "models/tensor/errors.h"

namespace packsim {

Shape Expand::shape(const InputShapes& inputs) const {
  try {
    return broadcast(inputs[0], sizes);
  } catch (const KeyError& error) {
    throw KeyError("shape", error.what());
  }
}

bool Expand::draw(RandomLayer& layer) {
  if (layer.previous.size() < 5 && layer.random.chance(50)) sizes.push_back(2);
  for (const Index size : layer.previous)
    sizes.push_back(size == 1 ? layer.random.between(1, 4) : 1);
  return true;
}

Shape Tile::shape(const InputShapes& inputs) const {
  Shape shape = inputs[0];
  if (repeats.size() != shape.size())
    throw KeyError("repeats",
                   fmt::format("the input is {}; give one number for each axis", to_text(shape)));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) shape[axis] *= repeats[axis];
  return shape;
}

bool Tile::draw(RandomLayer& layer) {
  repeats.assign(layer.previous.size(), 1);
  for (int i = 0; i < 2; ++i)
    repeats[layer.random.between(0, std::ssize(repeats) - 1)] = layer.random.between(1, 3);
  return true;
}

}  // namespace packsim
