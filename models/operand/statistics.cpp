#include "models/operand/statistics.h"

#include <cmath>
#include <numbers>

namespace packsim {

Statistics expected_in_range(const Quantization& quantization, std::int32_t low,
                             std::int32_t high) {
  const double width = (1.0 + high - low) * quantization.scale;
  return {.mean = (0.5 * low + 0.5 * high - quantization.zero_point) * quantization.scale,
          .variance = width * width / 12,
          .spatial = width * width / 12};
}

Statistics expected_sum(const Statistics& a, const Statistics& b) {
  return {.mean = a.mean + b.mean,
          .variance = a.variance + b.variance,
          .spatial = a.spatial + b.spatial};
}

Statistics expected_products(const Statistics& a, const Statistics& b, double terms) {
  const double variance = a.variance * b.energy() + a.mean * a.mean * b.variance;
  return {.mean = terms * a.mean * b.mean,
          .variance = terms * variance,
          .spatial = terms * a.spatial * b.energy()};
}

Statistics expected_maximum(const Statistics& input, double window) {
  // The maximum of n normal values lies about 0.7 * sqrt(2 ln n) deviations above their mean.
  Statistics maximum = expected_mean(input, 1);
  maximum.mean += 0.7 * std::sqrt(2 * std::log(window) * input.spatial);
  return maximum;
}

Statistics expected_mean(const Statistics& input, double window) {
  const double spatial = input.spatial / window;
  return {.mean = input.mean,
          .variance = std::max(input.variance - input.spatial, 0.0) + spatial,
          .spatial = spatial};
}

// Takes the input to be normal, and every activation to be a ReLU.
Statistics after_activation(const Statistics& input, Activation activation) {
  if (activation == Activation::none || input.variance <= 0) return input;
  const double deviation = std::sqrt(input.variance);
  const double t = std::max(input.mean / deviation, -2.0);
  const double passed = 0.5 * std::erfc(-t / std::numbers::sqrt2);
  const double density = std::exp(-t * t / 2) / std::sqrt(2 * std::numbers::pi);
  const double mean = deviation * (t * passed + density);
  const double variance =
      t > 6 ? input.variance : input.variance * ((t * t + 1) * passed + t * density) - mean * mean;
  // Two positions of a map stay correlated through the linear part, and less through the rest.
  const double before = 1 - std::min(input.spatial / input.variance, 1.0);
  const double linear = std::min(passed * passed * input.variance / variance, 1.0);
  const double after = before * (linear + (1 - linear) * before);
  return {.mean = mean, .variance = variance, .spatial = variance * (1 - after)};
}

double fitting_scale(const Statistics& before_activation, Activation activation, Type type,
                     std::int32_t zero_point) {
  const double reach = 4 * std::sqrt(before_activation.variance);
  double above = std::max(before_activation.mean + reach, reach / 2);
  double below = reach - before_activation.mean;
  if (activation != Activation::none) below = 0;
  if (activation == Activation::relu6) above = std::min(above, 8.0);
  return spanning_scale(above, below, type, zero_point);
}

FunctionStatistics after_function(const Statistics& input, const RealFunction& function) {
  constexpr int kPointsInADeviation = 16;
  FunctionStatistics after;
  double total = 0;
  double sum = 0;
  double squares = 0;
  for (int i = -4 * kPointsInADeviation; i <= 4 * kPointsInADeviation; ++i) {
    const double z = static_cast<double>(i) / kPointsInADeviation;
    const double y = function(input.mean + z * std::sqrt(input.variance));
    const double weight = std::exp(-z * z / 2);
    total += weight;
    sum += weight * y;
    squares += weight * y * y;
    after.lowest = std::min(after.lowest, y);
    after.highest = std::max(after.highest, y);
  }
  const double mean = sum / total;
  const double variance = std::max(squares / total - mean * mean, 0.0);
  const double spatial_share = input.variance > 0 ? input.spatial / input.variance : 1;
  after.expected = {mean, variance, variance * std::min(spatial_share, 1.0)};
  return after;
}

double spanning_scale(double above, double below, Type type, std::int32_t zero_point) {
  // A zero point at one end of the type gives up that sign; it does not squeeze the other.
  const int lsbs_above = highest(type) - zero_point;
  const int lsbs_below = zero_point - lowest(type);
  constexpr int kFewLsbs = 32;
  const int all = lsbs_above + lsbs_below;
  return tidy_scale(std::max(above / (lsbs_above < kFewLsbs ? all : lsbs_above),
                             below / (lsbs_below < kFewLsbs ? all : lsbs_below)));
}

double tidy_scale(double scale) {
  int exponent = 0;
  const double fraction = std::frexp(std::clamp(scale, 0x1p-96, 0x1p96), &exponent);
  return std::ldexp(std::round(fraction * 256), exponent - 8);
}

}  // namespace packsim
