#include "models/ops/common/triangular.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

Triangle Triangular::triangle_of(const Shape& shape) const {
  if (shape.size() >= 2) return {shape.end()[-2], shape.back(), diagonal};
  throw KeyError("input",
                 fmt::format("a triangle needs a matrix, but the input is {}; reshape it first",
                             to_text(shape)));
}

LayerKeys Triangular::triangular_keys(StepSettings& s) {
  return {{"triangle", key::Choice(&diagonal.side, kSideNames)},
          offset_key(diagonal.offset),
          activation_key(s),
          output_key(s)};
}

Shape Triangular::draw_matrices(RandomChoices& random) {
  diagonal.offset = random.pick<Index>({0, 0, random.between(-5, 5), random.between(-100, 100)});
  Shape shape{random.between(1, 90), random.between(1, 90)};
  if (random.chance(25)) shape.insert(shape.begin(), 2);
  return shape;
}

Shape TriangularElementwise::shape(const InputShapes& inputs) const {
  triangle_of(inputs[0]);
  if (inputs[1] == inputs[0]) return inputs[0];
  throw KeyError("input", fmt::format("the inputs are {} and {}; they must have one shape",
                                      to_text(inputs[0]), to_text(inputs[1])));
}

Work TriangularElementwise::work(const InputShapes& /*inputs*/, const Shape& output) const {
  const Triangle triangle = triangle_of(output);
  const Index matrices = element_count(output) / (triangle.rows() * triangle.columns());
  return {.macs = 0, .elements_read = 2 * matrices * static_cast<Index>(triangle.count())};
}

bool TriangularElementwise::draw(RandomLayer& layer) {
  layer.inputs.assign(2, draw_matrices(layer.random));
  return true;
}

ScaleRule& TriangularElementwise::with_8_bits(ScaleRule& rule) {
  if (size_of(rule.settings().output.type.value_or(Type::int8)) == 1) return rule;
  throw KeyError("output", "a triangular sum or product has 8 bits; use int8 or uint8");
}

}  // namespace packsim
