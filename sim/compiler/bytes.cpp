#include "sim/compiler/bytes.h"

#include <numeric>

#include "models/workload/count.h"

namespace packsim {
namespace {

// Of a step that is not on the host.
Bytes needed_inputs(const Workload& workload, const Step& step, const Count& size) {
  if (is_any<Pad, Unpad>(step.op)) return step.sequences->tokens() * workload.output(step).shape[1];
  if (const auto* vgemm = std::get_if<Vgemm>(&step.op)) {
    Bytes bytes = 0;
    for (const auto& [m, k, n] : vgemm->sizes) bytes += m * n > 0 ? (m + n) * k : 0;
    return bytes;
  }
  const auto triangle = triangle_of(step.op, workload.output(step).shape);
  if (!triangle) return size.input_bytes;
  return size.input_bytes / (triangle->rows() * triangle->columns()) *
         static_cast<Index>(triangle->count());
}

// The tensor of a stage that the accelerator never holds whole, if there is one.
std::optional<OperandId> unheld(const Plan& plan, std::size_t stage) {
  const Step& step = plan.workload().steps[stage];
  const Stage& s = plan.stages()[stage];
  if (s.on_host && is_any<Pad>(step.op)) return step.inputs[0];
  if (s.on_host || (s.task && s.task->job.residual)) return step.output;
  return std::nullopt;
}

}  // namespace

Bytes compulsory_bytes(const Plan& plan, std::size_t stage) {
  const Workload& workload = plan.workload();
  const Step& step = workload.steps[stage];
  const Stage& s = plan.stages()[stage];
  if (s.fused || s.on_host || is_any<Flatten, Reshape>(step.op)) return 0;
  const Count size = count(workload, step);
  if (!s.task) {
    const Bytes inputs = needed_inputs(workload, step, size);
    return inputs + size.weight_bytes + (is_any<Pad>(step.op) ? inputs : size.output_bytes);
  }

  const Job& job = s.task->job;
  Bytes first = std::min(input_bytes_read(job), workload.input(step).bytes());
  Bytes second = step.inputs.size() > 1 ? workload.input(step, 1).bytes() : 0;
  if (job.diagonal) {
    const Triangle triangle = job.triangle();
    first = first / (triangle.rows() * job.channels) * static_cast<Index>(triangle.count());
    second = second / job.channels * triangle.columns_of({0, triangle.rows()}).count;
  }
  return (job.input_on_chip ? 0 : first) + second + size.weight_bytes +
         (job.residual ? size.output_bytes : 0) + (job.result_to_dram ? size.output_bytes : 0);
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
