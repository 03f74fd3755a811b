#include "models/ops/gather.h"

#include <fmt/format.h>

#include <set>

#include "models/tensor/axes.h"
#include "models/tensor/errors.h"

namespace packsim {

Shape Gather::shape(const InputShapes& inputs) const {
  if (indices.empty()) throw KeyError("indices", "there are none; list one or more");
  Shape shape = inputs[0];
  Index& size = shape[resolve_axis(axis, shape.size())];
  for (const Index index : indices) {
    if (index >= -size && index < size) continue;
    throw KeyError("indices",
                   fmt::format("the axis has no index {}; use {} to {}", index, -size, size - 1));
  }
  size = std::ssize(indices);
  return shape;
}

Work Gather::work(const InputShapes& inputs, const Shape& output) const {
  const Index size = inputs[0][resolve_axis(axis, output.size())];
  std::set<Index> distinct;
  for (const Index index : indices) distinct.insert((index + size) % size);
  return {.elements_read = element_count(inputs[0]) / size * std::ssize(distinct)};
}

// Evenly spaced indices are one run.
RunsByAxis Gather::runs(const Shape& input) const {
  const std::size_t along = resolve_axis(axis, input.size());
  std::vector<Run> picked;
  for (Index o = 0; o < std::ssize(indices); ++o) {
    const Index index = (indices[o] + input[along]) % input[along];
    Run* const last = picked.empty() ? nullptr : &picked.back();
    if (last != nullptr && last->count == 1 && index >= last->input)
      last->step = index - last->input;
    if (last != nullptr && last->input + last->count * last->step == index) {
      ++last->count;
    } else {
      picked.push_back({o, 1, index, 1});
    }
  }
  RunsByAxis all = whole_runs(input);
  all[along] = std::move(picked);
  return all;
}

bool Gather::draw(RandomLayer& layer) {
  axis = layer.random.between(0, std::ssize(layer.previous) - 1);
  const Index size = layer.previous[axis];
  indices.resize(layer.random.between(1, 9));
  for (Index& index : indices) index = layer.random.between(-size, size - 1);
  return true;
}

}  // namespace packsim
