#include "sim/compiler/graph/liveness.h"

#include <numeric>
#include <set>

#include "models/workload/count.h"

namespace packsim {
namespace {

// The tensor of a stage that the accelerator never holds whole, if there is one.
std::optional<OperandId> unheld(const Plan& plan, std::size_t stage) {
  const Step& step = plan.workload().steps[stage];
  const Stage& s = plan.stages()[stage];
  if (s.on_host && step.is<PadTokens>()) return step.inputs[0];
  if (s.on_host || (s.task && s.task->shape.residual)) return step.output;
  return std::nullopt;
}

// Of the bytes that a step reads from its inputs, those that do not come from a repeated tensor.
Bytes without_repeats(const Plan& plan, const Step& step, Bytes read) {
  std::set<OperandId> seen;
  Bytes all = 0;
  Bytes distinct = 0;
  for (const OperandId id : step.inputs) {
    const Bytes bytes = plan.workload().operands[id].bytes();
    all += bytes;
    if (seen.insert(plan.layout()[id].owner).second) distinct += bytes;
  }
  return distinct == all ? read : static_cast<Bytes>(Wide{read} * distinct / all);
}

}  // namespace

Bytes compulsory_bytes(const Plan& plan, std::size_t stage) {
  const Workload& workload = plan.workload();
  const Step& step = workload.steps[stage];
  const Stage& s = plan.stages()[stage];
  if (s.fused || s.on_host || workload.view_offset(step)) return 0;
  const Count size = count(workload, step);
  if (!s.task) {
    const Work work = workload.work(step);
    const auto bytes = [](Index elements, const Operand& of) {
      return elements * size_of(of.quantization.type);
    };
    const Bytes read =
        work.elements_read ? bytes(*work.elements_read, workload.input(step)) : size.input_bytes;
    return without_repeats(plan, step, read) + size.weight_bytes +
           (work.elements_written ? bytes(*work.elements_written, workload.output(step))
                                  : size.output_bytes);
  }

  const WindowShape& shape = s.task->shape;
  Bytes first = std::min(input_bytes_read(shape), workload.input(step).bytes());
  Bytes second = step.inputs.size() > 1 ? workload.input(step, 1).bytes() : 0;
  if (shape.diagonal) {
    const Triangle triangle = shape.triangle();
    first = first / (triangle.rows() * shape.channels) * static_cast<Index>(triangle.count());
    second = second / shape.channels * triangle.columns_of({0, triangle.rows()}).count;
  }
  return (shape.input_on_chip ? 0 : first) + second + size.weight_bytes +
         (shape.residual ? size.output_bytes : 0) + (shape.result_to_dram ? size.output_bytes : 0);
}

std::vector<std::size_t> last_uses(const Plan& plan) {
  std::vector<std::size_t> last(plan.workload().operands.size());
  for (std::size_t i = 0; i < plan.workload().steps.size(); ++i) {
    for (const OperandId id : plan.workload().steps[i].touched())
      last[id] = last[plan.layout()[id].owner] = i;
  }
  return last;
}

std::vector<Bytes> activation_bytes(const Plan& plan) {
  const Workload& workload = plan.workload();
  const std::vector<std::size_t> last = last_uses(plan);
  std::vector<bool> counted(workload.operands.size());
  std::vector<Bytes> change(workload.steps.size() + 1);
  for (std::size_t i = 0; i < workload.steps.size(); ++i) {
    const Step& step = workload.steps[i];
    if (const auto id = unheld(plan, i)) counted[*id] = true;
    for (const OperandId touched : step.touched()) {
      const OperandId id = plan.layout()[touched].owner;
      if (counted[id] || id == step.weights || id == step.bias) continue;
      counted[id] = true;
      change[plan.stages()[i].fused ? i - 1 : i] += workload.operands[id].bytes();
      change[last[id] + 1] -= workload.operands[id].bytes();
    }
  }
  change.pop_back();
  std::partial_sum(change.begin(), change.end(), change.begin());
  return change;
}

}  // namespace packsim
