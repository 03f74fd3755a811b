// The functions of one element that a layer may end in.
#pragma once

#include <array>
#include <functional>
#include <string_view>

namespace packsim {

// From sigmoid on they run as a table. The last is one that the user gives, and has no name.
// clang-format off
enum class Activation {
  none, relu, relu6, gelu,
  sigmoid, silu, hardswish, hardsigmoid, tanh, leaky_relu, elu, mish, gelu_tanh, table
};
inline constexpr std::array<std::string_view, 13> kActivationNames{
    "none", "relu", "relu6", "gelu",
    "sigmoid", "silu", "hardswish", "hardsigmoid", "tanh", "leaky_relu", "elu", "mish", "gelu_tanh"};
// clang-format on

constexpr bool runs_as_table(Activation activation) { return activation >= Activation::sigmoid; }
// Whether it is its input times a smooth gate from 0 to 1.
constexpr bool is_gated(Activation a) {
  return a == Activation::silu || a == Activation::hardswish || a == Activation::mish ||
         a == Activation::gelu_tanh;
}
constexpr bool has_alpha(Activation a) {
  return a == Activation::hardsigmoid || a == Activation::leaky_relu || a == Activation::elu;
}
constexpr bool has_beta(Activation a) { return a == Activation::hardsigmoid; }
// The defaults are ONNX's.
constexpr double usual_alpha(Activation a) {
  return a == Activation::hardsigmoid ? 0.2 : a == Activation::leaky_relu ? 0.01 : 1;
}
inline constexpr double kUsualBeta = 0.5;

using RealFunction = std::function<double(double)>;

// Of any activation that has a name.
RealFunction function_of(Activation activation, double alpha, double beta);

}  // namespace packsim
