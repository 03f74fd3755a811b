#include "sim/formats/onnx/operators.h"

#include <cmath>

#include "sim/formats/onnx/translation.h"

namespace packsim::onnx_import {
namespace {

// An operator that has only a shape cannot be run, but can be skipped, or be part of a pattern.
std::vector<OperatorRow> operator_table() {
  using T = Translation;
  using fold::each;
  using fold::pairs;
  const FoldRule no_fold;
  constexpr std::nullptr_t kNoLayer = nullptr;
  // clang-format off
  return {
      // Products and windows
      {"Conv", shapes::conv, no_fold, &T::convolve},
      {"Gemm", shapes::gemm, no_fold, &T::multiply},
      {"MatMul", shapes::matmul, no_fold, &T::multiply},
      {"MaxPool", shapes::pool, no_fold, &T::pool},
      {"AveragePool", shapes::pool, no_fold, &T::pool},
      {"GlobalMaxPool", shapes::pool, no_fold, &T::pool},
      {"GlobalAveragePool", shapes::pool, no_fold, &T::pool},

      // What patterns.h puts in the place of several operators, whose shapes are known by then
      {"Projection", shapes::unknown, no_fold, &T::project},
      {"SelfAttention", shapes::unknown, no_fold, &T::attend},
      {"Lookup", shapes::unknown, no_fold, &T::look_up},

      // Rows and norms
      {"Softmax", shapes::same, no_fold, &T::softmax},
      {"LayerNormalization", shapes::same, no_fold, &T::normalise_rows},
      {"BatchNormalization", shapes::same, no_fold, &T::normalise_batch},
      {"LogSoftmax", shapes::same, no_fold, kNoLayer},
      {"InstanceNormalization", shapes::same, no_fold, kNoLayer},
      {"LRN", shapes::same, no_fold, kNoLayer},
      {"CumSum", shapes::same, no_fold, kNoLayer},

      // Reductions
      {"ReduceMean", shapes::reduce, no_fold, &T::pool},
      {"ReduceL1", shapes::reduce, no_fold, kNoLayer},
      {"ReduceL2", shapes::reduce, no_fold, kNoLayer},
      {"ReduceLogSum", shapes::reduce, no_fold, kNoLayer},
      {"ReduceLogSumExp", shapes::reduce, no_fold, kNoLayer},
      {"ReduceMax", shapes::reduce, no_fold, kNoLayer},
      {"ReduceMin", shapes::reduce, no_fold, kNoLayer},
      {"ReduceProd", shapes::reduce, no_fold, kNoLayer},
      {"ReduceSum", shapes::reduce, no_fold, kNoLayer},
      {"ReduceSumInteger", shapes::reduce, no_fold, kNoLayer},
      {"ReduceSumSquare", shapes::reduce, no_fold, kNoLayer},

      // Types
      {"QuantizeLinear", shapes::same, no_fold, &T::quantise, element::of_zero_point},
      {"DequantizeLinear", shapes::same, no_fold, &T::quantise, element::real},
      {"Cast", shapes::same, {fold::cast}, &T::pass, element::cast_to},
      {"CastLike", shapes::same, {fold::same_numbers}, kNoLayer, element::of_last_input},

      // Functions of one element
      {"Relu", shapes::same, no_fold, &T::activate},
      {"Clip", shapes::same, no_fold, &T::activate},
      {"Gelu", shapes::same, no_fold, &T::activate},
      {"Ceil", shapes::same, each([](double x) { return std::ceil(x); }), kNoLayer},
      {"Floor", shapes::same, each([](double x) { return std::floor(x); }), kNoLayer},
      {"Neg", shapes::same, each([](double x) { return -x; }), kNoLayer},
      {"Not", shapes::same, each([](double x) { return 1 - x; }), kNoLayer},
      {"Reciprocal", shapes::same, each([](double x) { return 1 / x; }), kNoLayer},
      {"Sqrt", shapes::same, each([](double x) { return std::sqrt(x); }), kNoLayer},
      {"Abs", shapes::same, no_fold, kNoLayer},
      {"Cos", shapes::same, no_fold, kNoLayer},
      {"Elu", shapes::same, no_fold, kNoLayer},
      {"Erf", shapes::same, no_fold, kNoLayer},
      {"Exp", shapes::same, no_fold, kNoLayer},
      {"HardSigmoid", shapes::same, no_fold, kNoLayer},
      {"HardSwish", shapes::same, no_fold, kNoLayer},
      {"IsNaN", shapes::same, no_fold, kNoLayer},
      {"LeakyRelu", shapes::same, no_fold, kNoLayer},
      {"Log", shapes::same, no_fold, kNoLayer},
      {"Mish", shapes::same, no_fold, kNoLayer},
      {"PRelu", shapes::same, no_fold, kNoLayer},
      {"Selu", shapes::same, no_fold, kNoLayer},
      {"Sigmoid", shapes::same, no_fold, kNoLayer},
      {"Sin", shapes::same, no_fold, kNoLayer},
      {"Softplus", shapes::same, no_fold, kNoLayer},
      {"Tanh", shapes::same, no_fold, kNoLayer},

      // Functions of several, which are broadcast together. True is 1, and false 0.
      {"Add", shapes::broadcast, pairs(std::plus<>()), &T::combine},
      {"Sub", shapes::broadcast, pairs(std::minus<>()), &T::combine},
      {"Mul", shapes::broadcast, pairs(std::multiplies<>()), &T::combine},
      {"Div", shapes::broadcast, {fold::divide}, &T::combine},
      {"Sum", shapes::broadcast, no_fold, &T::combine},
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

      // The same elements, or some of them, in another arrangement
      {"Identity", shapes::same, {fold::same_numbers}, &T::pass},
      {"Dropout", shapes::same, no_fold, &T::pass},
      {"Reshape", shapes::reshape, {fold::same_numbers}, &T::pass},
      {"Flatten", shapes::flatten, {fold::same_numbers}, &T::pass},
      {"Squeeze", shapes::squeeze, {fold::same_numbers}, &T::pass},
      {"Unsqueeze", shapes::unsqueeze, {fold::same_numbers}, &T::pass},
      {"Expand", shapes::expand, {fold::expand}, &T::pass},
      {"Pad", shapes::pad, no_fold, &T::pass},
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
  // clang-format on
}

}  // namespace

const OperatorRow* find_operator(const std::string& type) {
  static const std::vector<OperatorRow> kTable = operator_table();
  const auto row = std::ranges::find(kTable, type, &OperatorRow::type);
  return row == kTable.end() ? nullptr : &*row;
}

}  // namespace packsim::onnx_import
