// The elementwise sum of two triangular matrices.
#pragma once

#include "models/ops/add.h"
#include "models/ops/common/triangular.h"

namespace packsim {

struct Tradd : TriangularElementwise {
  static constexpr std::string_view kName = "tradd";

  static ScaledOutput scales(ScaleRule& rule) { return Add::scales(with_8_bits(rule)); }
};

}  // namespace packsim
