// What each elementwise operator does to one element. Constants are folded by it, and the tables
// of functions are made from it.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// An input that is left out is NaN. True is 1, and false 0.
struct ScalarCall {
  const Op& op;
  Element result;
  double x = 0;
  double y = 0;
  double z = 0;
};

using ScalarRule = double (*)(const ScalarCall&);

struct ScalarOperator {
  std::string_view type;
  ScalarRule rule;
  std::string_view attributes = {};
};

// With a result of the first input's type, or of the second's if the first is a condition.
const std::vector<ScalarOperator>& arithmetic_operators();
const std::vector<ScalarOperator>& logical_operators();

double quantised(const ScalarCall& c);
double dequantised(const ScalarCall& c);

// The rule on each element of operands that have one element or `count`, in the result's type.
Numbers on_each(ScalarRule rule, const Op& op, Element result, const std::vector<Numbers>& operands,
                Index count);

}  // namespace packsim::onnx_import
