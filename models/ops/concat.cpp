#include "models/ops/concat.h"

#include <fmt/format.h>

#include "models/tensor/axes.h"
#include "models/tensor/errors.h"

namespace packsim {

Shape Concat::shape(const InputShapes& inputs) const {
  const Shape& first = inputs[0];
  const std::size_t along = resolve_axis(axis, first.size());
  Shape shape = first;
  shape[along] = 0;
  for (const Shape& input : inputs.all) {
    Shape rest = input;
    if (rest.size() == first.size()) rest[along] = first[along];
    if (rest != first) {
      throw KeyError("input", fmt::format("{} and {} cannot be joined on axis {}; all other "
                                          "sizes must be equal",
                                          to_text(first), to_text(input), along));
    }
    shape[along] += input[along];
  }
  return shape;
}

ScaledOutput Concat::scales(ScaleRule& rule) {
  Index elements = 0;
  for (const Operand* part : rule.inputs()) elements += element_count(part->shape);

  Quantization coarsest = rule.input().quantization;
  bool alike = true;
  bool equal = true;
  double largest = 0;
  Statistics mixed;
  double energy = 0;
  for (const Operand* part : rule.inputs()) {
    const double share =
        static_cast<double>(element_count(part->shape)) / static_cast<double>(elements);
    mixed.mean += share * part->expected.mean;
    mixed.spatial += share * part->expected.spatial;
    energy += share * part->expected.energy();
    const Quantization& q = part->quantization;
    alike = alike && q.type == coarsest.type && q.zero_point == coarsest.zero_point;
    equal = equal && q == rule.input().quantization;
    largest = std::max(largest, part->largest());
    coarsest.scale = std::max(coarsest.scale, q.scale);
  }
  mixed.variance = std::max(energy - mixed.mean * mixed.mean, mixed.spatial);
  const ScaledOutput output =
      rule.fit_any_width(mixed, largest, alike ? std::optional(coarsest) : std::nullopt);
  const Activation activation = rule.settings().activation;
  const bool only_picks = activation == Activation::none || activation == Activation::relu;
  if (equal && only_picks && output.quantization == coarsest) rule.set_guessed(false);
  return output;
}

bool Concat::draw(RandomLayer& layer) {
  axis = layer.random.between(0, std::ssize(layer.previous) - 1);
  Shape other = layer.previous;
  other[axis] = layer.random.between(1, 7);
  layer.inputs = {RandomLayer::kPrevious, other, RandomLayer::kPrevious};
  return true;
}

}  // namespace packsim
