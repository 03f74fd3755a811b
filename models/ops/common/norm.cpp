#include "models/ops/common/norm.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/tensor/normalisation.h"

namespace packsim {

Shape normalised_shape(const Shape& input) {
  if (input.back() <= kLongestNormalisedRow) return input;
  throw KeyError("input", fmt::format("{} elements are normalised together; a norm takes up to {}",
                                      input.back(), kLongestNormalisedRow));
}

ScaledOutput normalised_scales(ScaleRule& rule, const Statistics& normalised, bool affine,
                               Index parameters) {
  if (affine) return rule.fit(rule.with_shift(rule.with_gain(normalised, parameters), parameters));
  if (rule.settings().weights || rule.settings().bias) {
    throw KeyError("affine", "without affine there are no weights and no bias; remove them");
  }
  return rule.fit(normalised);
}

}  // namespace packsim
