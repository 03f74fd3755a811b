#include "models/ops/transpose.h"

#include <fmt/format.h>

#include <numeric>

#include "models/tensor/errors.h"

namespace packsim {

Shape Transpose::permutation(std::size_t rank) const {
  Shape reversed(rank);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  if (axes.empty()) return reversed;
  Shape order = axes;
  for (Index& axis : order) axis += axis < 0 ? std::ssize(reversed) : 0;
  if (!std::ranges::is_permutation(order, reversed)) {
    throw KeyError("axes", fmt::format("{} is no order of the input's axes; name each of 0 to {} "
                                       "once",
                                       to_text(axes), std::ssize(reversed) - 1));
  }
  return order;
}

Shape Transpose::shape(const InputShapes& inputs) const {
  Shape shape;
  for (const Index axis : permutation(inputs[0].size())) shape.push_back(inputs[0][axis]);
  return shape;
}

bool Transpose::draw(RandomLayer& layer) {
  for (Index axis = 0; axis < std::ssize(layer.previous); ++axis)
    axes.insert(axes.begin() + layer.random.between(0, axis), axis);
  return true;
}

}  // namespace packsim
