#include "sim/formats/onnx/operators.h"

#include <cmath>

#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

// An operator that has only a shape cannot be run, but can be skipped, or be part of a pattern.
constexpr std::nullptr_t kNoLayer = nullptr;
const FoldRule kNoFold;

// clang-format off
std::vector<OperatorRow> reducing_rows() {
  using T = Translation;
  return {
      // Products and windows
      {"Conv", shapes::conv, kNoFold, &T::convolve},
      {"Gemm", shapes::gemm, kNoFold, &T::multiply},
      {"MatMul", shapes::matmul, kNoFold, &T::multiply},
      {"MaxPool", shapes::pool, kNoFold, &T::pool},
      {"AveragePool", shapes::pool, kNoFold, &T::pool},
      {"GlobalMaxPool", shapes::pool, kNoFold, &T::pool},
      {"GlobalAveragePool", shapes::pool, kNoFold, &T::pool},

      // What patterns.h puts in the place of several operators, whose shapes are known by then
      {"Projection", shapes::unknown, kNoFold, &T::project},
      {"SelfAttention", shapes::unknown, kNoFold, &T::attend},
      {"Lookup", shapes::unknown, kNoFold, &T::look_up},

      // Rows and norms
      {"Softmax", shapes::same, kNoFold, &T::softmax},
      {"LayerNormalization", shapes::same, kNoFold, &T::normalise_rows},
      {"BatchNormalization", shapes::same, kNoFold, &T::normalise_batch},
      {"LogSoftmax", shapes::same, kNoFold, kNoLayer},
      {"InstanceNormalization", shapes::same, kNoFold, kNoLayer},
      {"LRN", shapes::same, kNoFold, kNoLayer},
      {"CumSum", shapes::same, kNoFold, kNoLayer},

      // Reductions
      {"ReduceMean", shapes::reduce, kNoFold, &T::pool},
      {"ReduceL1", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceL2", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceLogSum", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceLogSumExp", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceMax", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceMin", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceProd", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceSum", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceSumInteger", shapes::reduce, kNoFold, kNoLayer},
      {"ReduceSumSquare", shapes::reduce, kNoFold, kNoLayer},
  };
}

std::vector<OperatorRow> elementwise_rows() {
  using T = Translation;
  using fold::each;
  using fold::pairs;
  return {
      // Types
      {"QuantizeLinear", shapes::same, kNoFold, &T::quantise, element::of_zero_point},
      {"DequantizeLinear", shapes::same, kNoFold, &T::quantise, element::real},
      {"Cast", shapes::same, {fold::cast}, &T::pass, element::cast_to},
      {"CastLike", shapes::same, {fold::same_numbers}, kNoLayer, element::of_last_input},

      // Functions of one element
      {"Relu", shapes::same, kNoFold, &T::activate},
      {"Clip", shapes::same, kNoFold, &T::activate},
      {"Gelu", shapes::same, kNoFold, &T::activate},
      {"Ceil", shapes::same, each([](double x) { return std::ceil(x); }), kNoLayer},
      {"Floor", shapes::same, each([](double x) { return std::floor(x); }), kNoLayer},
      {"Neg", shapes::same, each([](double x) { return -x; }), kNoLayer},
      {"Not", shapes::same, each([](double x) { return 1 - x; }), kNoLayer},
      {"Reciprocal", shapes::same, each([](double x) { return 1 / x; }), kNoLayer},
      {"Sqrt", shapes::same, each([](double x) { return std::sqrt(x); }), kNoLayer},
      {"Abs", shapes::same, kNoFold, kNoLayer},
      {"Cos", shapes::same, kNoFold, kNoLayer},
      {"Elu", shapes::same, kNoFold, kNoLayer},
      {"Erf", shapes::same, kNoFold, kNoLayer},
      {"Exp", shapes::same, kNoFold, kNoLayer},
      {"HardSigmoid", shapes::same, kNoFold, kNoLayer},
      {"HardSwish", shapes::same, kNoFold, kNoLayer},
      {"IsNaN", shapes::same, kNoFold, kNoLayer},
      {"LeakyRelu", shapes::same, kNoFold, kNoLayer},
      {"Log", shapes::same, kNoFold, kNoLayer},
      {"Mish", shapes::same, kNoFold, kNoLayer},
      {"PRelu", shapes::same, kNoFold, kNoLayer},
      {"Selu", shapes::same, kNoFold, kNoLayer},
      {"Sigmoid", shapes::same, kNoFold, kNoLayer},
      {"Sin", shapes::same, kNoFold, kNoLayer},
      {"Softplus", shapes::same, kNoFold, kNoLayer},
      {"Tanh", shapes::same, kNoFold, kNoLayer},

      // Functions of several, which are broadcast together. True is 1, and false 0.
      {"Add", shapes::broadcast, pairs(std::plus<>()), &T::combine},
      {"Sub", shapes::broadcast, pairs(std::minus<>()), &T::combine},
      {"Mul", shapes::broadcast, pairs(std::multiplies<>()), &T::combine},
      {"Div", shapes::broadcast, {fold::divide}, &T::combine},
      {"Sum", shapes::broadcast, kNoFold, &T::combine},
      {"Max", shapes::broadcast, pairs(std::ranges::max), kNoLayer},
      {"Min", shapes::broadcast, pairs(std::ranges::min), kNoLayer},
      {"Mod", shapes::broadcast, pairs([](double a, double b) { return a - b * std::floor(a / b); }),
       kNoLayer},
      {"Pow", shapes::broadcast, pairs([](double a, double b) { return std::pow(a, b); }), kNoLayer},
      {"Equal", shapes::broadcast, pairs(std::equal_to<>()), kNoLayer},
      {"Greater", shapes::broadcast, pairs(std::greater<>()), kNoLayer},
      {"GreaterOrEqual", shapes::broadcast, pairs(std::greater_equal<>()), kNoLayer},
      {"Less", shapes::broadcast, pairs(std::less<>()), kNoLayer},
      {"LessOrEqual", shapes::broadcast, pairs(std::less_equal<>()), kNoLayer},
      {"And", shapes::broadcast, pairs(std::multiplies<>()), kNoLayer},
      {"Or", shapes::broadcast, pairs(std::ranges::max), kNoLayer},
      {"Where", shapes::broadcast, {fold::where}, kNoLayer, element::of_last_input},
  };
}

std::vector<OperatorRow> arranging_rows() {
  using T = Translation;
  return {
      // The same elements, or some of them, in another arrangement
      {"Identity", shapes::same, {fold::same_numbers}, &T::pass},
      {"Dropout", shapes::same, kNoFold, &T::pass},
      {"Reshape", shapes::reshape, {fold::same_numbers}, &T::pass},
      {"Flatten", shapes::flatten, {fold::same_numbers}, &T::pass},
      {"Squeeze", shapes::squeeze, {fold::same_numbers}, &T::pass},
      {"Unsqueeze", shapes::unsqueeze, {fold::same_numbers}, &T::pass},
      {"Expand", shapes::expand, {fold::expand}, &T::pass},
      {"Pad", shapes::pad, kNoFold, &T::pass},
      {"Concat", shapes::concat, {fold::concat}, &T::concatenate},
      {"Transpose", shapes::transpose, {fold::transpose}, &T::transpose},
      {"Gather", shapes::gather, {fold::gather}, kNoLayer},
      {"Slice", shapes::cut, {fold::cut}, kNoLayer},
      {"Split", shapes::cut, {fold::cut}, kNoLayer},
      {"Trilu", shapes::same, {fold::triangle}, kNoLayer},

      // Tensors that are made from settings or from shapes
      {"Constant", shapes::constant, {fold::constant}, kNoLayer, element::of_attribute},
      {"ConstantOfShape", shapes::filled, {fold::filled}, kNoLayer, element::of_attribute},
      {"Range", shapes::range, {fold::range}, kNoLayer},
      {"Shape", shapes::cut, {fold::shape, Needs::shapes}, kNoLayer, element::wide},
      {"Size", shapes::scalar, {fold::size, Needs::shapes}, kNoLayer, element::wide},
  };
}
// clang-format on

}  // namespace

const OperatorRow* find_operator(const std::string& type) {
  static const std::array kTable{reducing_rows(), elementwise_rows(), arranging_rows()};
  for (const std::vector<OperatorRow>& rows : kTable) {
    const auto row = std::ranges::find(rows, type, &OperatorRow::type);
    if (row != rows.end()) return &*row;
  }
  return nullptr;
}

}  // namespace packsim::onnx_import
