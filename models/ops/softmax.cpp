#include "models/ops/softmax.h"

#include <cmath>

namespace packsim {

ScaledOutput Softmax::scales(ScaleRule& rule) {
  // The shares are log-normal, up to where one element takes a whole row.
  const double mean = 1 / rule.row_length();
  const double variance =
      mean * mean * std::min(std::expm1(rule.input().expected.variance), rule.row_length());
  ScaledOutput output = rule.fit({.mean = mean, .variance = variance, .spatial = variance});
  const OutputSpec& given = rule.settings().output;
  output.quantization.scale = given.scale.value_or(1.0 / 256);
  output.quantization.zero_point = given.zero_point.value_or(lowest(output.quantization.type));
  return output;
}

}  // namespace packsim
