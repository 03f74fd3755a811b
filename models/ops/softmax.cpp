#include "models/ops/softmax.h"

#include <cmath>

#include "models/tensor/axes.h"

namespace packsim {

Shape Softmax::shape(const InputShapes& inputs) const {
  resolve_axis(axis, inputs[0].size());
  return inputs[0];
}

ScaledOutput Softmax::scales(ScaleRule& rule) const {
  const Shape& input = rule.input().shape;
  const double length = to_real(input[resolve_axis(axis, input.size())]);
  if (log) {
    // The row's largest element lies some deviations above a typical one.
    Statistics below = rule.input().expected;
    below.mean = -std::log(length) - 3 * std::sqrt(below.variance);
    return rule.fit_any_width(below, 2 * rule.input().largest() + std::log(length) + 1);
  }
  // The shares are log-normal, up to where one element takes a whole row.
  const double mean = 1 / length;
  const double variance =
      mean * mean * std::min(std::expm1(rule.input().expected.variance), length);
  ScaledOutput output =
      rule.fit_any_width({.mean = mean, .variance = variance, .spatial = variance}, 1);
  const OutputSpec& given = rule.settings().output;
  Quantization& q = output.quantization;
  if (q.type == Type::int32) return output;
  q.scale = given.scale.value_or(1.0 / (highest(q.type) - lowest(q.type) + 1));
  q.zero_point = given.zero_point.value_or(lowest(q.type));
  return output;
}

}  // namespace packsim
