// GELU, in its erf form, as a layer of its own.
#pragma once

#include "models/ops/function.h"

namespace packsim {

struct Gelu : Function {
  static constexpr std::string_view kName = "gelu";

  // The work is done by the step's activation, which no key can change.
  static LayerKeys keys(StepSettings& s) {
    s.activation = Activation::gelu;
    return {output_key(s)};
  }
};

}  // namespace packsim
