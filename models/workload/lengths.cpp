#include "models/workload/lengths.h"

#include <algorithm>
#include <cmath>

namespace packsim {

// Two triangles that peak at the mean, each drawn as often as keeps the mean in its place.
std::vector<Index> draw_lengths(const LengthStatistics& statistics, Index count, Index skip,
                                RandomStream stream) {
  const double below = statistics.mean - static_cast<double>(statistics.min);
  const double above = static_cast<double>(statistics.max) - statistics.mean;
  std::vector<Index> lengths;
  for (Index i = skip; i < skip + count; ++i) {
    const RandomStream draw = stream.branch(i);
    const double distance = std::min(draw.fraction(0), draw.fraction(1));
    const bool shorter = draw.fraction(2) * (below + above) < above;
    const double length = statistics.mean + distance * (shorter ? -below : above);
    lengths.push_back(static_cast<Index>(std::floor(length + draw.fraction(3))));
  }
  return lengths;
}

}  // namespace packsim
