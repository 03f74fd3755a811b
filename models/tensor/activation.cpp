#include "models/tensor/activation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace packsim {

RealFunction function_of(Activation activation, double alpha, double beta) {
  switch (activation) {
    case Activation::none: return [](double x) { return x; };
    case Activation::relu: return [](double x) { return std::max(x, 0.0); };
    case Activation::relu6: return [](double x) { return std::clamp(x, 0.0, 6.0); };
    case Activation::gelu:
      return [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; };
    case Activation::sigmoid: return [](double x) { return 1 / (1 + std::exp(-x)); };
    case Activation::silu: return [](double x) { return x / (1 + std::exp(-x)); };
    case Activation::hardswish:
      return [](double x) { return x * std::clamp(x / 6 + 0.5, 0.0, 1.0); };
    case Activation::hardsigmoid:
      return [=](double x) { return std::clamp(alpha * x + beta, 0.0, 1.0); };
    case Activation::tanh: return [](double x) { return std::tanh(x); };
    case Activation::leaky_relu: return [=](double x) { return x < 0 ? alpha * x : x; };
    case Activation::elu: return [=](double x) { return x < 0 ? alpha * std::expm1(x) : x; };
    case Activation::mish: return [](double x) { return x * std::tanh(std::log1p(std::exp(x))); };
    case Activation::gelu_tanh:
      return [](double x) {
        return x / (1 + std::exp(-std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
      };
    case Activation::table: break;
  }
  throw std::logic_error("a given table has no formula");
}

}  // namespace packsim
