#include "models/workload/result_scales.h"

namespace packsim {

std::optional<ResultScales> result_scales(const Workload& workload, const Layer& layer) {
  const Step& step = workload.steps_of(layer).back();
  const Operand& result = workload.output(step);
  const ResultScales one{.scales = {result.quantization.scale}};
  if (!result.scale_is_implied || !step.weights) return one;
  ResultScales each{.scales = workload.operands[*step.weights].filter_scales};
  if (each.scales.empty()) return one;
  if (!step.is<Conv>() && !step.is<Linear>()) return std::nullopt;
  if (step.is<Conv>()) each.run = row_major_strides(result.shape)[1];
  for (double& scale : each.scales) scale *= workload.input(step).quantization.scale;
  return each;
}

}  // namespace packsim
