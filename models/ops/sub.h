// The elementwise difference of two inputs.
#pragma once

#include "models/ops/common/elementwise.h"

namespace packsim {

struct Sub : Broadcasting {
  static constexpr std::string_view kName = "sub";

  static ScaledOutput scales(ScaleRule& rule) {
    Statistics negated = rule.input(1).expected;
    negated.mean = -negated.mean;
    return rule.fit_any_width(expected_sum(rule.input(0).expected, negated),
                              rule.input(0).largest() + rule.input(1).largest());
  }
};

}  // namespace packsim
