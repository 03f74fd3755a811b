#include "models/golden/golden.h"

#include "models/golden/operations.h"

namespace packsim::golden {

Tensor evaluate(const Workload& workload, const Step& step, const Values& values) {
  const auto argument = [&](OperandId id) { return Argument{workload.operands[id], values(id)}; };
  const Operand& result = workload.output(step);
  Call call{.sequences = step.sequences.get(),
            .output_scale = workload.result_scale(step),
            .finish = {OutputStage::of(result.quantization, step.activation, step.table.get()),
                       step.table ? &step.table->entries : nullptr},
            .plain_sums = result.scale_is_implied};
  for (const OperandId id : step.inputs) call.inputs.push_back(argument(id));
  if (step.weights) call.weights.emplace(argument(*step.weights));
  if (step.bias) call.bias.emplace(argument(*step.bias));

  Tensor output(result.shape, result.quantization.type);
  std::visit([&](const auto& op) { compute(op, call, output); }, step.op);
  return output;
}

}  // namespace packsim::golden
