#include "sim/api/rtl_limits.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

bool needs_more_than_pack_top(const Workload& workload, const Step& step) {
  if (!step.is<Conv>() && !step.is<Linear>() && !step.is<Matmul>() && !step.is<Trmm>() &&
      !step.is<Vgemm>())
    return false;
  const Operand& result = workload.output(step);
  return workload.input(step).wide() || (result.wide() && !result.scale_is_implied) ||
         (step.weights && workload.operands[*step.weights].groups);
}

}  // namespace

void check_fits_rtl(const Workload& workload, const Config& config, const OptionNames& names) {
  for (const Step& step : workload.steps) {
    if (!config.has_macros() && needs_more_than_pack_top(workload, step)) {
      throw InputError(fmt::format(
          "{}: pack_top, the RTL for ideal memories and for vectors, has no int16, no int4 and no "
          "scaled int32; run it on buffers.sram=macros, or leave it out with {}",
          step.origin, names.layers));
    }
    if (!step.weights || workload.operands[*step.weights].filter_zero_points.empty()) continue;
    throw InputError(fmt::format(
        "{}: the RTL has one zero point for all filters, but this layer has one for each; leave it "
        "out with {}, or quantise its weights symmetrically",
        step.origin, names.layers));
  }
}

}  // namespace packsim
