#include "models/ops/common/maps.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

void check_is_maps(const Shape& input) {
  if (input.size() == 4) return;
  throw KeyError("input", fmt::format("the input must be [N,C,H,W], but is {}; reshape it first",
                                      to_text(input)));
}

void check_groups_divide(Index groups, Index channels, Index filters) {
  if (channels % groups == 0 && filters % groups == 0) return;
  throw KeyError("groups", fmt::format("{} groups must divide both the {} input channels and "
                                       "the {} filters; choose a common divisor",
                                       groups, channels, filters));
}

}  // namespace packsim
