// The scale of each element of a layer's result.
#pragma once

#include "models/workload/workload.h"

namespace packsim {

// They repeat along the row-major elements. There is one, but for the plain sums of weights that
// have a scale for each filter.
struct ResultScales {
  std::vector<double> scales;
  Index run = 1;  // neighbouring elements that share one

  double at(Index element) const { return scales[element / run % std::ssize(scales)]; }
};

// Nothing for such sums of an operator whose axis of filters is not known here.
std::optional<ResultScales> result_scales(const Workload& workload, const Layer& layer);

}  // namespace packsim
