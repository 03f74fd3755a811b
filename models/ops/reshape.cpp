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

ScaledOutput Reshape::scales(ScaleRule& rule) const {
  const Operand& x = rule.input();
  if (!reinterpreted.given()) return rule.keep(x.expected);
  const Quantization& before = x.quantization;
  if (x.is(Type::int32) || reinterpreted.type.value_or(before.type) != before.type)
    throw KeyError("reinterpret",
                   "only the scale and zero point of 8 or 16 bits can change; keep the type");
  const Quantization q{before.type, reinterpreted.scale.value_or(before.scale),
                       reinterpreted.zero_point.value_or(before.zero_point)};
  check_zero_point(q, "reinterpret");
  const double gain = q.scale / before.scale;
  return {q,
          {gain * x.expected.mean + q.scale * (before.zero_point - q.zero_point),
           gain * gain * x.expected.variance, gain * gain * x.expected.spatial}};
}

bool Reshape::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  if (layer.previous.size() > 5) return false;
  sizes.assign(layer.previous.rbegin(), layer.previous.rend());
  sizes.insert(sizes.begin() + random.between(0, std::ssize(sizes)), random.pick({1, -1}));
  return true;
}

}  // namespace packsim
