#include "models/ops/common/norm.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/tensor/normalisation.h"

namespace packsim {

ScaledOutput normalised_scales(ScaleRule& rule, Index length, bool affine, Index parameters) {
  const Type type = rule.input().quantization.type;
  if (length > longest_normalised_row(type)) {
    throw KeyError("input", fmt::format("{} elements are normalised together; a norm takes up to "
                                        "{} of {}",
                                        length, longest_normalised_row(type), name_of(type)));
  }
  Statistics expected{.variance = 1, .spatial = 1};
  if (affine) {
    expected = rule.with_shift(rule.with_gain(expected, parameters), parameters);
  } else if (rule.settings().weights || rule.settings().bias) {
    throw KeyError("affine", "without affine there are no weights and no bias; remove them");
  }
  // At the most, one element has all of its row's energy.
  return rule.fit_any_width(expected,
                            std::sqrt(to_real(length)) * rule.largest_parameter("weights", 1) +
                                rule.largest_parameter("bias", 0));
}

}  // namespace packsim
