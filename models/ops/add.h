// The elementwise sum of two inputs.
#pragma once

#include "models/ops/common/elementwise.h"

namespace packsim {

struct Add : Broadcasting {
  static constexpr std::string_view kName = "add";

  static ScaledOutput scales(ScaleRule& rule) {
    Statistics sum = expected_sum(rule.input(0).expected, rule.input(1).expected);
    // A tensor is not independent of itself.
    if (&rule.input(0) == &rule.input(1)) sum.variance *= 2;
    return rule.fit_any_width(sum, rule.input(0).largest() + rule.input(1).largest());
  }
};

}  // namespace packsim
