// The elementwise quotient of two inputs. Dividing by 0 saturates, and 0 / 0 is 0.
#pragma once

#include "models/ops/common/elementwise.h"
#include "models/tensor/errors.h"

namespace packsim {

struct Div : Broadcasting {
  static constexpr std::string_view kName = "div";

  static ScaledOutput scales(ScaleRule& rule) {
    const Operand& divisor = rule.input(1);
    if (divisor.wide()) throw KeyError("input", "a divisor has 8 bits; rescale it first");
    // The divisors near 0 give a long tail.
    constexpr double kTail = 64;
    const double variance = kTail * rule.input(0).expected.energy() / divisor.expected.energy();
    return rule.fit_any_width({.variance = variance, .spatial = variance},
                              rule.input(0).largest() / divisor.quantization.scale);
  }
};

}  // namespace packsim
