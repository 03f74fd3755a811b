#include "models/tensor/limits.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

void check_size(const Shape& shape, const std::string& key) {
  if (shape.size() > kMostAxes) {
    throw KeyError(key,
                   fmt::format("{} has too many axes; use at most {}", to_text(shape), kMostAxes));
  }
  Index count = 1;
  for (const Index extent : shape) {
    if (extent < 1) {
      throw KeyError(key, fmt::format("{} is empty; every size must be 1 or more", to_text(shape)));
    }
    if (extent > kLongestAxis || extent > kMostElements / count) {
      throw KeyError(key, fmt::format("{} is too large; keep each size under 2^31 and the elements "
                                      "within 2^40",
                                      to_text(shape)));
    }
    count *= extent;
  }
}

}  // namespace packsim
