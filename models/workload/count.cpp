#include "models/workload/count.h"

#include <set>

#include "models/workload/shapes.h"

namespace packsim {
namespace {

Macs bounded(Wide macs) { return static_cast<Macs>(std::min<Wide>(macs, kMostMacs + 1)); }

// The products that go into one output element.
Index reduction(const Workload& workload, const Step& step) {
  if (is_any<Linear, Matmul>(step.op)) return workload.input(step).shape.back();
  if (!is_any<Conv>(step.op)) return 0;
  const Shape weights = weight_shape(step.op, workload.input(step).shape);
  return element_count(weights) / weights[0];
}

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
  const Operand& output = workload.output(step);
  Count total{.output_bytes = output.bytes()};
  for (const OperandId id : step.inputs) total.input_bytes += workload.operands[id].bytes();
  for (const auto& id : {step.weights, step.bias}) {
    if (id) total.weight_bytes += workload.operands[*id].bytes();
  }
  total.macs = bounded(Wide{element_count(output.shape)} * reduction(workload, step));
  total.padded_macs = total.macs;
  if (const auto& batch = step.sequences) {
    const Wide padded_tokens = Wide{batch->sequences()} * batch->longest();
    if (is_any<Attention>(step.op)) {
      total.macs = bounded(Wide{2} * output.shape[1] * batch->pairs());
      total.padded_macs = bounded(2 * padded_tokens * batch->longest() * output.shape[1]);
    } else {
      total.padded_macs = bounded(total.macs / batch->tokens() * padded_tokens);
    }
  }
  return total;
}

Count count(const Workload& workload, const Layer& layer) {
  Count total;
  std::set<OperandId> seen;
  for (std::size_t i = layer.first_step; i < layer.end_step; ++i) {
    const Step& step = workload.steps[i];
    Count part = count(workload, step);
    part.input_bytes = 0;
    for (const OperandId id : step.inputs) {
      if (seen.insert(id).second) part.input_bytes += workload.operands[id].bytes();
    }
    seen.insert(step.output);
    total += part;
  }
  total.output_bytes = workload.output(layer).bytes();
  return total;
}

}  // namespace packsim
