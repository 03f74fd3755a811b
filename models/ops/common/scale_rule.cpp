#include "models/ops/common/scale_rule.h"

#include <fmt/format.h>

#include <cmath>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

// A generated bias, in deviations of the sum that it is added to. Being of a fixed size, it also
// pulls a network's activations back when they drift from what is expected.
constexpr double kBiasDeviation = 0.3;
// That of a norm is smaller, because in a stack of layers each one crowds out more of the input.
constexpr double kShiftDeviation = 0.1;
constexpr double kLsbsPerDeviation = 32;

}  // namespace

ScaleRule::ScaleRule(std::vector<const Operand*> inputs, const StepSettings& settings,
                     std::string name, std::uint64_t seed)
    : inputs_(std::move(inputs)), settings_(settings), name_(std::move(name)), seed_(seed) {}

OperandRole ScaleRule::role(const std::string& key, Shape shape) const {
  return {.key = key, .name = name_ + "/" + key, .seed = seed_, .shape = std::move(shape)};
}

ScaledOutput ScaleRule::keep(const Statistics& expected) const {
  return {input().quantization, expected};
}

ScaledOutput ScaleRule::fit(const Statistics& expected,
                            const std::optional<Quantization>& usual) const {
  const OutputSpec& given = settings_.output;
  if (size_of(given.type.value_or(Type::int8)) > 1) {
    throw KeyError("output", "only products give int32, and only indices int64; use int8 or uint8");
  }
  Quantization q{.type = given.type.value_or(Type::int8),
                 .zero_point = given.zero_point.value_or(0)};
  check_zero_point(q, "output");
  q.scale =
      given.scale.value_or(fitting_scale(expected, settings_.activation, q.type, q.zero_point));
  if (usual && !given.given()) q = *usual;

  // Rounding adds variance and saturation bounds it, whatever scale the user has chosen.
  Statistics stored = after_activation(expected, settings_.activation);
  stored.mean = std::clamp(stored.mean, -255 * q.scale, 255 * q.scale);
  stored.variance = std::clamp(stored.variance, q.scale * q.scale, 128 * 128 * q.scale * q.scale);
  stored.spatial = std::min(stored.spatial, stored.variance);
  return {q, stored};
}

ScaledOutput ScaleRule::fit_sums(const Statistics& sums, const Operand& second) const {
  if (settings_.output.type != Type::int32) return fit(sums);
  if (settings_.activation != Activation::none) {
    throw KeyError("activation", "an int32 output is the plain sum; remove the activation");
  }
  if (settings_.output.scale || settings_.output.zero_point.value_or(0) != 0) {
    throw KeyError("output", "an int32 output is the plain sum; remove scale and zero_point");
  }
  return {{.type = Type::int32, .scale = input().quantization.scale * second.quantization.scale},
          sums};
}

ScaledOutput ScaleRule::fit_products(double terms) const {
  return fit_sums(expected_products(input(0).expected, input(1).expected, terms), input(1));
}

ScaledOutput ScaleRule::fit_weighted_sums(const Shape& weight_shape, double terms) {
  const TensorSpec spec = settings_.weights.value_or(TensorSpec{});
  Operand& weights = weights_.emplace(make_bytes(spec, role("weights", weight_shape)));
  if (spec.has_free_scale()) {
    // ReLU6 is reached at three deviations.
    double wanted = settings_.deviation * (settings_.activation == Activation::relu6 ? 2 : 1);
    if (settings_.output.scale) wanted = *settings_.output.scale * kLsbsPerDeviation;
    const double found = expected_products(input().expected, weights.expected, terms).energy();
    set_scale(weights, tidy_scale(weights.quantization.scale * wanted / std::sqrt(found)));
  }
  Statistics sums = expected_products(input().expected, weights.expected, terms);
  if (const std::optional<TensorSpec>& bias = settings_.bias) {
    const double scale = input().quantization.scale * weights.quantization.scale;
    if (bias->scale && std::abs(*bias->scale / scale - 1) > 1e-5) {
      throw KeyError("bias", fmt::format("a bias is added to the sums, whose scale is {}; leave "
                                         "its scale out",
                                         scale));
    }
    bias_ = make_bias(*bias, role("bias", {weight_shape[0]}), scale,
                      kBiasDeviation * std::sqrt(sums.variance));
    bias_->scale_is_implied = true;
    sums = expected_sum(sums, bias_->expected);
  }
  return fit_sums(sums, weights);
}

Statistics ScaleRule::with_gain(const Statistics& expected) {
  const TensorSpec spec = settings_.weights.value_or(TensorSpec{});
  if (!spec.filter_scales.empty() || !spec.filter_zero_points.empty()) {
    throw KeyError("weights", "a norm's weights have one scale and one zero point; give numbers");
  }
  Operand& gain = weights_.emplace(make_bytes(spec, role("weights", {input().shape.back()})));
  const Quantization q = gain.quantization;
  // Generated gains are positive, and near 1 if their scale is free.
  const int top = highest(q.type);
  if (top - q.zero_point >= 32 && !spec.range) set_range(gain, (top + q.zero_point) / 2, top);
  if (spec.has_free_scale()) set_scale(gain, tidy_scale(q.scale / std::abs(gain.expected.mean)));
  return expected_products(expected, gain.expected, 1);
}

Statistics ScaleRule::with_shift(const Statistics& expected) {
  const std::optional<TensorSpec>& spec = settings_.bias;
  if (!spec) return expected;
  const double deviation = kShiftDeviation * std::sqrt(expected.variance);
  const double usual_scale = spec->file ? 1 : tidy_scale(deviation / 1024);
  bias_ = make_bias(*spec, role("bias", {input().shape.back()}), spec->scale.value_or(usual_scale),
                    deviation);
  return expected_sum(expected, bias_->expected);
}

}  // namespace packsim
