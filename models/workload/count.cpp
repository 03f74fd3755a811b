#include "models/workload/count.h"

#include <set>

namespace packsim {
namespace {

Macs bounded(Wide macs) { return static_cast<Macs>(std::min<Wide>(macs, kMostMacs + 1)); }

}  // namespace

Count& Count::operator+=(const Count& other) {
  macs += other.macs;
  padded_macs += other.padded_macs;
  input_bytes += other.input_bytes;
  weight_bytes += other.weight_bytes;
  output_bytes += other.output_bytes;
  return *this;
}

Count count(const Workload& workload, const Step& step) {
  const Work work = workload.work(step);
  Count total{.macs = bounded(work.macs),
              .padded_macs = bounded(work.padded_macs.value_or(work.macs)),
              .output_bytes = workload.output(step).bytes()};
  for (const OperandId id : step.inputs) total.input_bytes += workload.operands[id].bytes();
  for (const auto& id : {step.weights, step.bias}) {
    if (id) total.weight_bytes += workload.operands[*id].bytes();
  }
  return total;
}

Count count(const Workload& workload, const Layer& layer) {
  Count total;
  for (const Step& step : workload.steps_of(layer)) total += count(workload, step);
  total.input_bytes = 0;
  for (const OperandId id : std::set(layer.inputs.begin(), layer.inputs.end()))
    total.input_bytes += workload.operands[id].bytes();
  std::set<OperandId> parameters;
  for (const Step& step : workload.steps_of(layer)) {
    for (const auto& id : {step.weights, step.bias}) {
      if (id && !parameters.insert(*id).second)
        total.weight_bytes -= workload.operands[*id].bytes();
    }
  }
  total.output_bytes = workload.output(layer).bytes();
  return total;
}

}  // namespace packsim
