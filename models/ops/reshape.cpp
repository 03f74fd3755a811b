#include "models/ops/reshape.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

Shape Reshape::shape(const InputShapes& inputs) const {
  const Shape& input = inputs[0];
  if (std::ranges::count(sizes, -1) > 1) {
    throw KeyError("shape", "only one size may be -1; write the others out");
  }
  Shape shape = sizes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && axis < input.size()) shape[axis] = input[axis];
    if (shape[axis] == -1) shape[axis] = 1;
  }
  check_size(shape, "shape");
  const Index count = element_count(input);
  if (const auto open = std::ranges::find(sizes, -1); open != sizes.end())
    shape[open - sizes.begin()] = count / element_count(shape);
  if (element_count(shape) != count) {
    throw KeyError("shape", fmt::format("{} cannot hold the {} elements of {}; keep the count",
                                        to_text(sizes), count, to_text(input)));
  }
  return shape;
}

bool Reshape::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  if (layer.previous.size() > 5) return false;
  sizes.assign(layer.previous.rbegin(), layer.previous.rend());
  sizes.insert(sizes.begin() + random.between(0, std::ssize(sizes)), random.pick({1, -1}));
  return true;
}

}  // namespace packsim
