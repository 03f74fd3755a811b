// The first input, times the second where it is negative.
#pragma once

#include "models/ops/common/elementwise.h"

namespace packsim {

struct Prelu : Broadcasting {
  static constexpr std::string_view kName = "prelu";

  static ScaledOutput scales(ScaleRule& rule) {
    const Operand& x = rule.input(0);
    const Operand& slopes = rule.input(1);
    const double variance = x.expected.energy() * std::max(slopes.expected.energy(), 1.0);
    return rule.fit_any_width({.variance = variance, .spatial = variance},
                              x.largest() * std::max(slopes.largest(), 1.0));
  }
};

}  // namespace packsim
