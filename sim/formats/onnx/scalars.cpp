#include "sim/formats/onnx/scalars.h"

#include <cmath>
#include <numbers>

namespace packsim::onnx_import {
namespace {

using Call = const ScalarCall&;

double truth(bool holds) { return holds ? 1 : 0; }
double or_else(double number, double usual) { return std::isnan(number) ? usual : number; }
double alpha(Call c, double usual) { return c.op.number("alpha", usual); }
double logistic(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

double celu(Call c) { return c.x < 0 ? alpha(c, 1) * std::expm1(c.x / alpha(c, 1)) : c.x; }

double selu(Call c) {
  return c.op.number("gamma", 1.05070102) *
         (c.x < 0 ? alpha(c, 1.67326319) * std::expm1(c.x) : c.x);
}

double hard_sigmoid(Call c) {
  return std::clamp(alpha(c, 0.2) * c.x + c.op.number("beta", 0.5), 0.0, 1.0);
}

double shrink(Call c) {
  const double bias = c.op.number("bias", 0);
  const double limit = c.op.number("lambd", 0.5);
  return c.x < -limit ? c.x + bias : c.x > limit ? c.x - bias : 0;
}

double gelu(Call c) {
  if (c.op.word("approximate", {"none", "tanh"}) == "none")
    return c.x * std::erfc(-c.x / std::numbers::sqrt2) / 2;
  return c.x * logistic(2 * std::sqrt(2 / std::numbers::pi) * (c.x + 0.044715 * c.x * c.x * c.x));
}

// Older opsets have the bounds as attributes.
double clip(Call c) {
  return std::min(std::max(c.x, or_else(c.y, c.op.number("min", -INFINITY))),
                  or_else(c.z, c.op.number("max", INFINITY)));
}

// With the dividend's sign, or else the divisor's.
double remainder(Call c) {
  return c.op.flag("fmod") ? std::fmod(c.x, c.y) : c.x - c.y * std::floor(c.x / c.y);
}

}  // namespace

const std::vector<ScalarOperator>& arithmetic_operators() {
  static const std::vector<ScalarOperator> kAll{
      {"Abs", [](Call c) { return std::abs(c.x); }},
      {"Acos", [](Call c) { return std::acos(c.x); }},
      {"Acosh", [](Call c) { return std::acosh(c.x); }},
      {"Asin", [](Call c) { return std::asin(c.x); }},
      {"Asinh", [](Call c) { return std::asinh(c.x); }},
      {"Atan", [](Call c) { return std::atan(c.x); }},
      {"Atanh", [](Call c) { return std::atanh(c.x); }},
      {"Ceil", [](Call c) { return std::ceil(c.x); }},
      {"Cos", [](Call c) { return std::cos(c.x); }},
      {"Cosh", [](Call c) { return std::cosh(c.x); }},
      {"Erf", [](Call c) { return std::erf(c.x); }},
      {"Exp", [](Call c) { return std::exp(c.x); }},
      {"Expm1", [](Call c) { return std::expm1(c.x); }},
      {"Floor", [](Call c) { return std::floor(c.x); }},
      {"Log", [](Call c) { return std::log(c.x); }},
      {"Log1p", [](Call c) { return std::log1p(c.x); }},
      {"Sin", [](Call c) { return std::sin(c.x); }},
      {"Sinh", [](Call c) { return std::sinh(c.x); }},
      {"Sqrt", [](Call c) { return std::sqrt(c.x); }},
      {"Tan", [](Call c) { return std::tan(c.x); }},
      {"Tanh", [](Call c) { return std::tanh(c.x); }},
      {"Round", [](Call c) { return std::nearbyint(c.x); }},
      {"Neg", [](Call c) { return -c.x; }},
      {"Reciprocal", [](Call c) { return 1 / c.x; }},
      {"Sign", [](Call c) { return truth(c.x > 0) - truth(c.x < 0); }},
      {"Relu", [](Call c) { return std::max(c.x, 0.0); }},
      {"Sigmoid", [](Call c) { return logistic(c.x); }},
      {"Softplus", [](Call c) { return softplus(c.x); }},
      {"Softsign", [](Call c) { return c.x / (1 + std::abs(c.x)); }},
      {"Mish", [](Call c) { return c.x * std::tanh(softplus(c.x)); }},
      {"HardSwish", [](Call c) { return c.x * std::clamp(c.x / 6 + 0.5, 0.0, 1.0); }},
      {"Swish", [](Call c) { return c.x * logistic(alpha(c, 1) * c.x); }, "alpha"},
      {"QuickGelu", [](Call c) { return c.x * logistic(alpha(c, 1.702) * c.x); }, "alpha"},
      {"LeakyRelu", [](Call c) { return c.x < 0 ? alpha(c, 0.01) * c.x : c.x; }, "alpha"},
      {"ThresholdedRelu", [](Call c) { return c.x > alpha(c, 1) ? c.x : 0; }, "alpha"},
      {"Elu", [](Call c) { return c.x < 0 ? alpha(c, 1) * std::expm1(c.x) : c.x; }, "alpha"},
      {"Celu", celu, "alpha"},
      {"Selu", selu, "alpha gamma"},
      {"HardSigmoid", hard_sigmoid, "alpha beta"},
      {"Shrink", shrink, "lambd bias"},
      {"Gelu", gelu, "approximate"},
      {"Clip", clip, "min max"},
      {"Mod", remainder, "fmod"},
      {"Add", [](Call c) { return c.x + c.y; }},
      {"Sub", [](Call c) { return c.x - c.y; }},
      {"Mul", [](Call c) { return c.x * c.y; }},
      {"Div", [](Call c) { return c.x / c.y; }},
      {"Pow", [](Call c) { return std::pow(c.x, c.y); }},
      {"Max", [](Call c) { return std::max(c.x, c.y); }},
      {"Min", [](Call c) { return std::min(c.x, c.y); }},
      {"PRelu", [](Call c) { return c.x < 0 ? c.x * c.y : c.x; }},
      {"Where", [](Call c) { return c.x != 0 ? c.y : c.z; }},
      {"BitwiseAnd", [](Call c) { return to_real(to_index(c.x) & to_index(c.y)); }},
      {"BitwiseOr", [](Call c) { return to_real(to_index(c.x) | to_index(c.y)); }},
      {"BitwiseXor", [](Call c) { return to_real(to_index(c.x) ^ to_index(c.y)); }},
      {"BitwiseNot", [](Call c) { return -1 - c.x; }},
  };
  return kAll;
}

const std::vector<ScalarOperator>& logical_operators() {
  static const std::vector<ScalarOperator> kAll{
      {"Equal", [](Call c) { return truth(c.x == c.y); }},
      {"Greater", [](Call c) { return truth(c.x > c.y); }},
      {"GreaterOrEqual", [](Call c) { return truth(c.x >= c.y); }},
      {"Less", [](Call c) { return truth(c.x < c.y); }},
      {"LessOrEqual", [](Call c) { return truth(c.x <= c.y); }},
      {"Not", [](Call c) { return truth(c.x == 0); }},
      {"And", [](Call c) { return truth(c.x != 0 && c.y != 0); }},
      {"Or", [](Call c) { return truth(c.x != 0 || c.y != 0); }},
      {"Xor", [](Call c) { return truth((c.x != 0) != (c.y != 0)); }},
      {"IsNaN", [](Call c) { return truth(std::isnan(c.x)); }},
      {"IsInf", [](Call c) { return truth(std::isinf(c.x)); }},
  };
  return kAll;
}

// The quotient is in single precision, as a runtime has it, so that ties fall the same way.
double quantised(const ScalarCall& c) {
  const auto [low, high] = range_of(c.result).value_or(std::pair(0, 0));
  const double steps = std::nearbyint(as_element(Element::float32, c.x / c.y));
  return std::clamp(or_else(steps, 0) + or_else(c.z, 0), low, high);
}

double dequantised(const ScalarCall& c) { return (c.x - or_else(c.z, 0)) * c.y; }

Numbers on_each(ScalarRule rule, const Op& op, Element result, const std::vector<Numbers>& operands,
                Index count) {
  const auto operand = [&](std::size_t which, Index i) -> double {
    if (which >= operands.size() || operands[which].empty()) return NAN;
    return operands[which].at(operands[which].size() == 1 ? 0 : i);
  };
  Numbers all(count);
  for (Index i = 0; i < count; ++i)
    all[i] = as_element(result, rule({op, result, operand(0, i), operand(1, i), operand(2, i)}));
  return all;
}

}  // namespace packsim::onnx_import
