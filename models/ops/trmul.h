// The elementwise product of two triangular matrices.
#pragma once

#include "models/ops/common/triangular.h"
#include "models/ops/mul.h"

namespace packsim {

struct Trmul : TriangularElementwise {
  static constexpr std::string_view kName = "trmul";

  static ScaledOutput scales(ScaleRule& rule) { return Mul::scales(with_8_bits(rule)); }
};

}  // namespace packsim
