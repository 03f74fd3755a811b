// The elementwise product of two inputs. It runs on the vector unit, and counts as no MAC.
#pragma once

#include "models/ops/common/elementwise.h"

namespace packsim {

struct Mul : Broadcasting {
  static constexpr std::string_view kName = "mul";

  static ScaledOutput scales(ScaleRule& rule) {
    return rule.fit_any_width(expected_products(rule.input(0).expected, rule.input(1).expected, 1),
                              rule.input(0).largest() * rule.input(1).largest());
  }
};

}  // namespace packsim
