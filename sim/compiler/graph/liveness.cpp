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
  const bool passes_by = (s.task && s.task->shape.residual) || (s.chain && !s.output_stored) ||
                         plan.layout()[step.output].joined_in_place;
  if (s.on_host || passes_by) return step.output;
  return std::nullopt;
}

// What a step needs of each of its inputs, and then of its weights and bias, in bytes.
std::vector<Bytes> bytes_needed(const Plan& plan, std::size_t stage) {
  const Workload& workload = plan.workload();
  const Step& step = workload.steps[stage];
  std::vector<Bytes> needed;
  for (const OperandId id : step.operands()) needed.push_back(workload.operands[id].bytes());
  const std::optional<WindowTask>& task = plan.stages()[stage].task;
  if (!task) {
    const Work work = workload.work(step);
    if (const auto weights = work.weights_read) {
      needed[step.inputs.size()] =
          *weights * size_of(workload.operands[step.weights.value()].quantization.type);
    }
    const std::optional<Index> elements = work.elements_read;
    if (step.is<AppendTokens>()) return {0, elements.value()};
    if (!elements) return needed;
    if (const auto* attention = std::get_if<Attention>(&step.op); attention && attention->cache) {
      const Bytes keys = (*elements - needed[0]) / 2;
      return {needed[0], keys, keys};
    }
    // The operator counts its inputs together, so each has its share.
    const Bytes all = count(workload, step).input_bytes;
    const Bytes read = *elements * size_of(workload.input(step).quantization.type);
    for (std::size_t i = 0; i < step.inputs.size(); ++i)
      needed[i] = static_cast<Bytes>(Wide{needed[i]} * read / std::max<Bytes>(all, 1));
    return needed;
  }

  const WindowShape& shape = task->shape;
  needed[0] = std::min(input_bytes_read(shape), needed[0]);
  if (shape.diagonal) {
    const Triangle triangle = shape.triangle();
    needed[0] =
        needed[0] / (triangle.rows() * shape.channels) * static_cast<Index>(triangle.count());
    needed[1] = needed[1] / shape.channels * triangle.columns_of({0, triangle.rows()}).count;
  }
  if (shape.input_on_chip) needed[0] = 0;
  return needed;
}

Bytes bytes_written(const Plan& plan, std::size_t stage) {
  const Workload& workload = plan.workload();
  const Step& step = workload.steps[stage];
  const Operand& output = workload.output(step);
  if (plan.layout()[step.output].joined_in_place) {
    const std::size_t maker = plan.stages()[stage].fused ? stage - 1 : stage;
    return plan.shared().holds(plan.stages()[maker].task.value().join.value().whole)
               ? 0
               : output.bytes();
  }
  if (!plan.stages()[stage].output_stored || plan.shared().holds(plan.layout()[step.output].stored))
    return 0;
  const std::optional<Index> elements = workload.work(step).elements_written;
  Bytes bytes = elements ? *elements * size_of(output.quantization.type) : output.bytes();
  for (const OperandId id : step.inputs) {
    if (plan.layout()[id].joined_in_place) bytes -= workload.operands[id].bytes();
  }
  return bytes;
}

}  // namespace

std::vector<Bytes> compulsory_bytes(const Plan& plan) {
  const Workload& workload = plan.workload();
  std::vector<Bytes> bytes(workload.steps.size());
  // By owner. Two readers of parts may need the same one, so the larger counts.
  std::vector<Bytes> read(workload.operands.size());
  std::vector<bool> on_chip(workload.operands.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const Step& step = workload.steps[i];
    const Stage& stage = plan.stages()[i];
    on_chip[step.output] =
        !stage.output_stored || plan.shared().holds_result(plan.layout()[step.output].stored);
    if (stage.on_host || (workload.view_offset(step) && !step.is<AppendTokens>())) continue;
    Bytes& own = bytes[stage.fused ? i - 1 : i];
    const std::vector<OperandId> operands = step.operands();
    const std::vector<Bytes> needed = bytes_needed(plan, i);
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const OperandId owner = plan.layout()[operands[k]].owner;
      if (on_chip[owner] || needed[k] <= read[owner]) continue;
      own += needed[k] - std::exchange(read[owner], needed[k]);
    }
    own += bytes_written(plan, i);
  }
  return bytes;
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
    std::vector<OperandId> all = step.touched();
    if (const auto& task = plan.stages()[i].task; task && task->join)
      all.push_back(task->join->whole.tensor);
    for (const OperandId touched : all) {
      const OperandId id = plan.layout()[touched].owner;
      if (counted[id] || id == step.weights || id == step.bias) continue;
      counted[id] = true;
      change[run_together(plan.stages(), i).first] += workload.operands[id].bytes();
      change[run_together(plan.stages(), last[id]).end()] -= workload.operands[id].bytes();
    }
  }
  change.pop_back();
  std::partial_sum(change.begin(), change.end(), change.begin());
  return change;
}

}  // namespace packsim
