// The larger and the smaller of two inputs, element by element.
#pragma once

#include "models/ops/common/elementwise.h"

namespace packsim {

struct Extreme : Broadcasting {
 protected:
  static ScaledOutput scales_about(double mean, ScaleRule& rule) {
    const Operand& a = rule.input(0);
    const Operand& b = rule.input(1);
    return rule.fit_any_width({mean, std::max(a.expected.variance, b.expected.variance),
                               std::max(a.expected.spatial, b.expected.spatial)},
                              std::max(a.largest(), b.largest()));
  }
};

struct Max : Extreme {
  static constexpr std::string_view kName = "max";

  static ScaledOutput scales(ScaleRule& rule) {
    return scales_about(std::max(rule.input(0).expected.mean, rule.input(1).expected.mean), rule);
  }
};

struct Min : Extreme {
  static constexpr std::string_view kName = "min";

  static ScaledOutput scales(ScaleRule& rule) {
    return scales_about(std::min(rule.input(0).expected.mean, rule.input(1).expected.mean), rule);
  }
};

}  // namespace packsim
