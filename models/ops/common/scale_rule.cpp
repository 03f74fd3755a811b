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
// Keeps a bounded function's limits off the ends of its type, where they would count as saturated.
constexpr double kHeadroom = 1 + 1.0 / 64;
constexpr double kLargestProduct = 255 * 255;
// A chosen scale of int16 reaches so many times as far as one of 8 bits.
constexpr double kInt16Headroom = 8;

// Rounding adds variance and saturation bounds it, whatever scale the user has chosen.
Statistics as_stored(Statistics stored, const Quantization& q) {
  const double lsbs = highest(q.type) - lowest(q.type);
  const double half = (lsbs + 1) / 2;
  stored.mean = std::clamp(stored.mean, -lsbs * q.scale, lsbs * q.scale);
  stored.variance = std::clamp(stored.variance, q.scale * q.scale, half * half * q.scale * q.scale);
  stored.spatial = std::min(stored.spatial, stored.variance);
  return stored;
}

double power_of_two_above(double scale) {
  return std::exp2(std::clamp(std::ceil(std::log2(scale)), -96.0, 96.0));
}

Quantization type_and_zero_point(const OutputSpec& given) {
  if (given.type == Type::int64)
    throw KeyError("output", "only indices are int64; use int8, uint8, int16 or int32");
  const Quantization q{.type = given.type.value_or(Type::int8),
                       .zero_point = given.zero_point.value_or(0)};
  check_zero_point(q, "output");
  return q;
}

TensorSpec in_lsbs_of_sums(const TensorSpec& bias, double input_scale, const Operand& weights,
                           Index filters) {
  if (!bias.file || !bias.scale || bias.file->type() != Type::int32 || bias.file->size() != filters)
    throw KeyError("bias",
                   "only an int32 file with a scale, and a bias for each filter, can be converted");
  auto sums = std::make_shared<Tensor>(*bias.file);
  for (Index f = 0; f < filters; ++f) {
    const double lsbs = std::nearbyint(sums->at(f) * *bias.scale / input_scale / weights.scale(f));
    sums->set(f, static_cast<std::int32_t>(std::clamp(lsbs, -0x1p30, 0x1p30)));
  }
  return {.file = sums, .file_name = bias.file_name};
}

// A given table need not be smooth, so its peaks may lie between the points that were sampled.
void span_entries(FunctionStatistics& after, const SampledFunction& table,
                  const Statistics& input) {
  for (int i = 0; i < kTableEntries; ++i) {
    if (std::abs(table.axis.input(i) - input.mean) > 4 * std::sqrt(input.variance)) continue;
    after.lowest = std::min(after.lowest, table.values[i]);
    after.highest = std::max(after.highest, table.values[i]);
  }
}

double largest_stored(const Operand& bias) {
  if (bias.generator) return std::max<double>(bias.generator->high, -1.0 * bias.generator->low);
  double largest = 0;
  for (Index i = 0; i < bias.file->size(); ++i)
    largest = std::max(largest, std::abs(1.0 * bias.file->at(i)));
  return largest;
}

}  // namespace

ScaleRule::ScaleRule(std::vector<const Operand*> inputs, const StepSettings& settings,
                     std::string name, std::uint64_t seed)
    : inputs_(std::move(inputs)), settings_(settings), name_(std::move(name)), seed_(seed) {}

OperandRole ScaleRule::role(const std::string& key, Shape shape) const {
  return {.key = key, .name = name_ + "/" + key, .seed = seed_, .shape = std::move(shape)};
}

ScaledOutput ScaleRule::keep(const Statistics& expected) const {
  return {input().quantization, expected, input().bound, input().scale_is_implied};
}

ScaledOutput ScaleRule::fit(const Statistics& expected, const std::optional<Quantization>& usual) {
  if (is_wide(settings_.output.type.value_or(Type::int8)))
    throw KeyError("output", "this layer gives only 8 bits; use int8 or uint8");
  return fit_within_16_bits(expected, usual);
}

ScaledOutput ScaleRule::fit_within_16_bits(const Statistics& expected,
                                           const std::optional<Quantization>& usual) {
  const OutputSpec& given = settings_.output;
  if (runs_as_table(settings_.activation)) return fit_table(expected, std::nullopt);
  Quantization q = type_and_zero_point(given);
  q.scale =
      given.scale.value_or(fitting_scale(expected, settings_.activation, q.type, q.zero_point) *
                           (q.type == Type::int16 ? kInt16Headroom : 1));
  if (usual && !given.given() && usual->type != Type::int32) q = *usual;
  guessed_ = !given.scale;
  return {q, as_stored(after_activation(expected, settings_.activation), q)};
}

ScaledOutput ScaleRule::fit_any_width(const Statistics& expected, double largest,
                                      const std::optional<Quantization>& usual) {
  const OutputSpec& given = settings_.output;
  if (given.type == Type::int16 && !given.scale && !given.zero_point &&
      !runs_as_table(settings_.activation)) {
    // One at which nothing can saturate, if that is no coarser than 8 bits would be.
    const Quantization q{Type::int16, power_of_two_above(largest / INT16_MAX)};
    if (const double lsbs = std::sqrt(expected.energy()) / q.scale; lsbs >= kLsbsPerDeviation) {
      guessed_ = true;
      return {q, as_stored(after_activation(expected, settings_.activation), q)};
    }
  }
  if (given.type != Type::int32) return fit_within_16_bits(expected, usual);
  if (runs_as_table(settings_.activation)) return fit_table(expected, std::nullopt);
  Quantization q = type_and_zero_point(given);
  // The finest power of two at which nothing saturates.
  q.scale = given.scale.value_or(power_of_two_above(largest / 0x1p30));
  // That is still too coarse if a few huge values set it.
  for (const Operand* x : inputs_)
    guessed_ = guessed_ || (!given.scale && 256 * q.scale > std::sqrt(x->expected.energy()));
  guessed_ = guessed_ || (!given.scale && 256 * q.scale > std::sqrt(expected.energy()));
  return {q, after_activation(expected, settings_.activation), std::min(largest, 0x1p31 * q.scale)};
}

ScaledOutput ScaleRule::fit_function() {
  const Operand& x = input();
  if (!runs_as_table(settings_.activation)) return fit_any_width(x.expected, x.largest());
  return fit_table(x.expected,
                   x.wide() ? std::nullopt : std::optional(TableAxis::of(x.quantization)));
}

// The axis depends only on the function and the output, so a snapshot has the same table.
ScaledOutput ScaleRule::fit_table(const Statistics& expected, std::optional<TableAxis> axis) {
  const FunctionSettings& given = settings_.function;
  const RealFunction function =
      given.table ? RealFunction([&](double x) { return (*given.table)(x); })
                  : function_of(settings_.activation,
                                given.alpha.value_or(usual_alpha(settings_.activation)),
                                given.beta.value_or(kUsualBeta));
  FunctionStatistics after = after_function(expected, function);
  if (given.table) span_entries(after, *given.table, expected);
  Quantization q = type_and_zero_point(settings_.output);
  const bool int32 = q.type == Type::int32;
  const bool gates = q.type == Type::int16 && is_gated(settings_.activation) && !axis;
  const double headroom = q.type == Type::int16 ? kInt16Headroom : kHeadroom;
  const double fitting = int32 ? tidy_scale(std::max(after.highest, -after.lowest) / 0x1p14)
                               : spanning_scale(headroom * after.highest, -headroom * after.lowest,
                                                q.type, q.zero_point);
  q.scale = settings_.output.scale.value_or(fitting);
  guessed_ = !settings_.output.scale;
  const auto samples = [&] {
    if (given.table) return *given.table;
    return SampledFunction::of(function, axis ? *axis : TableAxis::spanning(function, q));
  };
  table_ = std::make_shared<FunctionTable>(gates ? FunctionTable::of_gate(function)
                                                 : FunctionTable::of(samples(), q));
  return {q, int32 ? after.expected : as_stored(after.expected, q), 0x1p15 * q.scale};
}

// int32 without a scale is the plain sum, if that fits.
ScaledOutput ScaleRule::fit_sums(const Statistics& sums, const Operand& second, double terms,
                                 double largest_bias) {
  const bool int16 = input().is(Type::int16);
  if (int16 && terms > kMostTermsOfInt16) {
    throw KeyError("input", fmt::format("a sum of int16 inputs has at most {} terms, and this has "
                                        "{}; split the layer",
                                        kMostTermsOfInt16, terms));
  }
  const double largest_sum = kLargestProduct * (int16 ? 257 : 1) * terms + largest_bias;
  const double scale = input().quantization.scale * second.quantization.scale;
  const OutputSpec& given = settings_.output;
  if (given.type != Type::int32 || given.scale || given.scaled || int16) {
    const double coarsest = second.filter_scales.empty() ? second.quantization.scale
                                                         : std::ranges::max(second.filter_scales);
    return fit_any_width(sums, largest_sum * input().quantization.scale * coarsest);
  }
  if (settings_.activation != Activation::none) {
    throw KeyError("activation",
                   "an int32 output without a scale is the plain sum; remove the "
                   "activation, or give a scale");
  }
  type_and_zero_point(given);  // which refuses a zero point
  const double bound = second.filter_scales.empty() ? std::min(largest_sum, 0x1p31) * scale : 0;
  return {{.type = Type::int32, .scale = scale}, sums, bound, true};
}

ScaledOutput ScaleRule::fit_products(double terms) {
  return fit_sums(expected_products(input(0).expected, input(1).expected, terms), input(1),
                  row_length(), 0);
}

ScaledOutput ScaleRule::fit_weighted_sums(const Shape& weight_shape, double terms, Index filters) {
  const TensorSpec spec = settings_.weights.value_or(TensorSpec{});
  OperandRole weight_role = role("weights", weight_shape);
  weight_role.filters = filters != 0 ? filters : weight_shape[0];
  weight_role.may_be_int4 = weight_shape.size() == 2;
  Operand& weights = parameters_["weights"] = make_tensor(spec, weight_role);
  double largest_bias = 0;
  if (spec.has_free_scale()) {
    // ReLU6 is reached at three deviations.
    double wanted = settings_.deviation * (settings_.activation == Activation::relu6 ? 2 : 1);
    const bool wide = is_wide(settings_.output.type.value_or(Type::int8));
    if (settings_.output.scale && !wide && !runs_as_table(settings_.activation))
      wanted = *settings_.output.scale * kLsbsPerDeviation;
    const double found = expected_products(input().expected, weights.expected, terms).energy();
    set_scale(weights, tidy_scale(weights.quantization.scale * wanted / std::sqrt(found)));
  }
  Statistics sums = expected_products(input().expected, weights.expected, terms);
  if (std::optional<TensorSpec> bias = settings_.bias) {
    if (bias->convert)
      bias = in_lsbs_of_sums(*bias, input().quantization.scale, weights, weight_role.filters);
    const double scale = input().quantization.scale * weights.quantization.scale;
    if (bias->scale && std::abs(*bias->scale / scale - 1) > 1e-5) {
      throw KeyError("bias", fmt::format("a bias is added to the sums, whose scale is {}; leave "
                                         "its scale out",
                                         scale));
    }
    Operand& made = parameters_["bias"] =
        make_bias(*bias, role("bias", {weight_role.filters}), scale,
                  kBiasDeviation * std::sqrt(sums.variance));
    made.scale_is_implied = true;
    sums = expected_sum(sums, made.expected);
    largest_bias = largest_stored(made);
  }
  return fit_sums(sums, weights, to_real(element_count(weight_shape) / weight_role.filters),
                  largest_bias);
}

double ScaleRule::largest_parameter(const std::string& key, double otherwise) const {
  const auto found = parameters_.find(key);
  if (found == parameters_.end()) return otherwise;
  const Operand& made = found->second;
  return made.is(Type::int32) ? largest_stored(made) * made.quantization.scale : made.largest();
}

Statistics ScaleRule::with_gain(const Statistics& expected, Index count) {
  const TensorSpec spec = settings_.weights.value_or(TensorSpec{});
  if (!spec.filter_scales.empty() || !spec.filter_zero_points.empty()) {
    throw KeyError("weights", "a norm's weights have one scale and one zero point; give numbers");
  }
  OperandRole gains = role("weights", {count});
  gains.widest = Type::int16;
  Operand& gain = parameters_["weights"] = make_tensor(spec, gains);
  const Quantization q = gain.quantization;
  // Generated gains are positive, and near 1 if their scale is free.
  const int top = highest(q.type);
  if (top - q.zero_point >= 32 && !spec.range) set_range(gain, (top + q.zero_point) / 2, top);
  if (spec.has_free_scale()) set_scale(gain, tidy_scale(q.scale / std::abs(gain.expected.mean)));
  return expected_products(expected, gain.expected, 1);
}

Statistics ScaleRule::with_shift(const Statistics& expected, Index count) {
  const std::optional<TensorSpec>& spec = settings_.bias;
  if (!spec) return expected;
  const double deviation = kShiftDeviation * std::sqrt(expected.variance);
  const double usual_scale = spec->file ? 1 : tidy_scale(deviation / 1024);
  const Operand& bias = parameters_["bias"] =
      make_bias(*spec, role("bias", {count}), spec->scale.value_or(usual_scale), deviation);
  return expected_sum(expected, bias.expected);
}

}  // namespace packsim
