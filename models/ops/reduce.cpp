#include "models/ops/reduce.h"

#include <fmt/format.h>

#include <cmath>

#include "models/tensor/axes.h"
#include "models/tensor/errors.h"

namespace packsim {
namespace {

Statistics times(double factor, const Statistics& s) {
  return {factor * s.mean, factor * factor * s.variance, factor * factor * s.spatial};
}

}  // namespace

LayerKeys Reduce::keys(StepSettings& s) {
  return {{"function", key::Choice(&kind, kKinds), Presence::required},
          axes_key(axes),
          {"keepdims", key::Flag{&keep_axes}},
          activation_key(s),
          output_key(s)};
}

LayerKeys ArgExtreme::keys(StepSettings& /*s*/) {
  return {axis_key(axis),
          {"keepdims", key::Flag{&keep_axes}},
          {"select_last_index", key::Flag{&last_of_equals}},
          {"output", key::IndexOutput{&type}}};
}

std::vector<bool> Reduce::reduced(std::size_t rank) const {
  return axes.empty() ? std::vector(rank, true) : named_axes(axes, rank);
}

Shape Reduce::shape(const InputShapes& inputs) const {
  const std::vector<bool> gone = reduced(inputs[0].size());
  Shape shape;
  for (std::size_t axis = 0; axis < gone.size(); ++axis) {
    if (!gone[axis] || keep_axes) shape.push_back(gone[axis] ? 1 : inputs[0][axis]);
  }
  if (element_count(inputs[0]) / element_count(shape) > kLongestAxis)
    throw KeyError("axes", "a result would have 2^31 elements or more; reduce in two layers");
  return shape.empty() ? Shape{1} : shape;
}

double Reduce::unit(double input_scale, Index row_length) const {
  if (kind == Kind::mean) return input_scale / to_real(row_length);
  if (kind == Kind::l2) return std::ldexp(input_scale, -kRootBits);
  return kind == Kind::sum_square ? input_scale * input_scale : input_scale;
}

ScaledOutput Reduce::scales(ScaleRule& rule) const {
  const Operand& x = rule.input();
  const double n = to_real(element_count(x.shape) / element_count(shape({{x.shape}})));
  if (x.wide() && (kind == Kind::l2 || kind == Kind::sum_square))
    throw KeyError("input",
                   "the squares of wide values would overflow; rescale them to 8 bits first");
  // Magnitudes and squares scatter about as widely as they are large.
  const auto sum_of = [&](double each) {
    return times(n, expected_mean({each, each * each, each * each}, n));
  };
  const double magnitude = std::sqrt(x.expected.energy());
  switch (kind) {
    case Kind::sum:
      return rule.fit_any_width(times(n, expected_mean(x.expected, n)), n * x.largest());
    case Kind::mean: return rule.fit_any_width(expected_mean(x.expected, n), x.largest());
    case Kind::l1: return rule.fit_any_width(sum_of(magnitude), n * x.largest());
    case Kind::l2:
      return rule.fit_any_width(times(1 / std::sqrt(n), sum_of(magnitude)),
                                std::sqrt(n) * x.largest());
    case Kind::sum_square:
      return rule.fit_any_width(sum_of(x.expected.energy()), n * x.largest() * x.largest());
    case Kind::max:
    case Kind::min: break;
  }
  const StepSettings& given = rule.settings();
  if (!given.output.given() && given.activation == Activation::none && !x.is(Type::int32))
    return rule.keep(x.expected);
  return rule.fit_any_width(x.expected, x.largest());
}

bool Reduce::draw(RandomLayer& layer) {
  for (Index axis = 0; axis < std::ssize(layer.previous); ++axis) {
    if (layer.random.chance(40)) axes.push_back(axis);
  }
  return true;
}

}  // namespace packsim
