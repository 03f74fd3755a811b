#include "sim/formats/onnx/function_forms.h"

#include <cmath>

#include "models/tensor/fixed_point.h"
#include "sim/document/compose.h"

namespace packsim::onnx_import {
namespace {

// Eight in each octave from 2^-16 to 2^24, of both signs, and none a round number.
const Numbers& test_points() {
  static const Numbers kPoints = [] {
    Numbers points;
    for (int eighth = -16 * 8; eighth < 24 * 8; ++eighth) {
      const double size = as_element(Element::float32, std::exp2((eighth + 0.3) / 8));
      points.insert(points.end(), {size, -size});
    }
    return points;
  }();
  return kPoints;
}

}  // namespace

std::optional<Affine> as_affine(const VectorFunction& function) {
  const Numbers ends = function({0, -1024, 1024});
  const Affine line{(ends[2] - ends[1]) / 2048, ends[0]};
  if (!std::isfinite(line.gain) || !std::isfinite(line.offset)) return std::nullopt;
  const Numbers values = function(test_points());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double rise = line.gain * test_points()[i];
    if (!(std::abs(values[i] - rise - line.offset) <=
          1e-5 * (std::abs(rise) + std::abs(line.offset))))
      return std::nullopt;
  }
  return line;
}

std::optional<Node> as_named(const VectorFunction& function, bool roughly) {
  const Numbers values = function(test_points());
  const Numbers probes = function({-1, 0, 0.125, 1});
  for (std::size_t i = 1; i < kActivationNames.size(); ++i) {
    const auto activation = static_cast<Activation>(i);
    const double beta = probes[1];
    double alpha = activation == Activation::elu ? probes[0] / std::expm1(-1) : -probes[0];
    if (activation == Activation::hardsigmoid) alpha = 8 * (probes[2] - beta);
    const RealFunction named = function_of(activation, alpha, beta);
    const double factor = roughly && !has_alpha(activation) ? probes[3] / named(1) : 1;
    const auto agrees = [&](double x, double y) {
      const double wanted = factor * named(x);
      return std::abs(y - wanted) <=
             (roughly ? 1e-3 * (factor + std::abs(wanted)) : 1e-6 + 1e-5 * std::abs(wanted));
    };
    if (!(factor > 0 && std::abs(alpha) < 1e6 && std::abs(beta) < 1e6) ||
        !std::ranges::equal(test_points(), values, agrees))
      continue;
    if (!has_alpha(activation)) return node_of(kActivationNames[i]);
    Node node;
    set(node, "function", kActivationNames[i]);
    set(node, "alpha", static_cast<float>(alpha));
    if (has_beta(activation)) set(node, "beta", static_cast<float>(beta));
    return node;
  }
  return std::nullopt;
}

VectorFunction within(const Quantization& input, VectorFunction function) {
  const double low = input.scale * (lowest(input.type) - input.zero_point);
  const double high = input.scale * (highest(input.type) - input.zero_point);
  const bool pole = !std::isfinite(function({0})[0]);
  return [=, function = std::move(function)](Numbers points) {
    for (double& x : points) {
      x = std::clamp(x, low, high);
      if (pole && x == 0) x = input.scale;
    }
    return function(points);
  };
}

Node table_activation(const SampledFunction& table) {
  std::vector<float> values;
  for (const double value : table.values)
    values.push_back(static_cast<float>(std::clamp(value, -1e29, 1e29)));
  Node node;
  set(node, "scale", table.axis.scale);
  set(node, "zero_point", table.axis.zero_point);
  set(node, "interpolate", table.axis.interpolated);
  set(node, "table", values);
  return node;
}

SampledFunction sampled(const VectorFunction& function, const TableAxis& axis) {
  return SampledFunction::of([&](double x) { return function({x})[0]; }, axis);
}

double largest_error(const SampledFunction& table, const VectorFunction& function,
                     const Quantization& output) {
  constexpr int kPointsBetweenEntries = 16;
  Numbers points = test_points();
  for (int i = 0; i < kTableEntries * kPointsBetweenEntries; ++i)
    points.push_back(table.axis.input(0) + table.axis.scale * (i + 0.5) / kPointsBetweenEntries);
  const Numbers values = function(points);
  const FunctionTable stored = FunctionTable::of(table, output);
  const OutputStage finish = OutputStage::of(output, Activation::table, &stored);
  double largest = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double exact = std::clamp<double>(values[i] / output.scale + output.zero_point,
                                            lowest(output.type), highest(output.type));
    const auto units = std::llround(std::clamp(points[i] / table.axis.unit(), -0x1p40, 0x1p40));
    if (!std::isnan(exact))
      largest = std::max(largest, std::abs(finish.look_up(units, stored.entries) - exact));
  }
  return largest;
}

}  // namespace packsim::onnx_import
