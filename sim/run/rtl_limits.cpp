#include "sim/run/rtl_limits.h"

#include "models/tensor/errors.h"

namespace packsim {

void check_fits_rtl(const Workload& workload) {
  for (const Step& step : workload.steps) {
    if (!step.weights || workload.operands[*step.weights].filter_zero_points.empty()) continue;
    throw InputError(
        step.origin +
        ": the RTL has one zero point for all filters, but this layer has one for each; "
        "leave it out with --layers, or quantise its weights symmetrically");
  }
}

}  // namespace packsim
