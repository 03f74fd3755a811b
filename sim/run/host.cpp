#include "sim/run/host.h"

#include <algorithm>

#include "models/golden/golden.h"
#include "models/operand/values.h"
#include "sim/compiler/graph/liveness.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/datapath/kernels.h"
#include "sim/datapath/transposition.h"
#include "sim/run/int4_packing.h"

namespace packsim {
namespace {

// Between the operand's bytes in DRAM (far) and in a Tensor (near), both from address 0.
std::vector<Piece> whole_tensor(const Placement& placement) {
  View stored = placement.stored;
  stored.base = 0;
  if (volume(stored.extent) == 0) return {};
  return patterns(stored, {.extent = stored.extent}, 0, placement.logical.stride);
}

}  // namespace

void store_tensor(const Placement& placement, const Byte* logical, Byte* stored) {
  for (const Piece& piece : whole_tensor(placement)) copy_to_far(piece, logical, stored);
}

Host::Host(const Plan& plan, bool check, OutputSink on_output, StepWatcher watcher)
    : plan_(plan),
      workload_(plan.workload()),
      check_(check),
      on_output_(std::move(on_output)),
      watcher_(std::move(watcher)),
      last_use_(last_uses(plan)),
      checker_(workload_) {}

Bytes Host::memory_needed(const Plan& plan, bool check) {
  const Workload& workload = plan.workload();
  const std::vector<std::size_t> last_use = last_uses(plan);
  std::set<OperandId> live;
  Bytes held = 0;
  Bytes peak = 0;
  for (std::size_t i = 0; i < workload.steps.size(); ++i) {
    Bytes own = 0;
    for (const OperandId id : workload.steps[i].touched()) {
      // The host has an int4 weight in a byte.
      own += workload.operands[id].bytes() * (workload.operands[id].groups ? 2 : 1);
      if (live.insert(id).second) held += workload.operands[id].bytes();
    }
    if (const auto& task = plan.stages()[i].task;
        task && uses_transformed_weights(task->shape, task->mapping)) {
      own += 2 * volume(task->transformed.extent) * task->transformed.element;
    }
    Bytes buffers = 0;
    for (const Buffer buffer : kBuffers)
      buffers += plan.config().engines * plan.config().buffer_bytes(buffer);
    // The check keeps a copy of what is live, and the golden model widens a step's operands.
    peak = std::max(peak, (check ? 2 * held + 2 * own : held + own) + std::min(buffers, 16 * own));
    std::erase_if(live, [&](OperandId id) {
      if (last_use[id] == i) held -= workload.operands[id].bytes();
      return last_use[id] == i;
    });
  }
  return peak + (check ? 3 * std::min(peak, Checker::kMostBytes) : 0);
}

void Host::load_all() {
  unwatched_ = true;
  for (std::size_t stage = 0; stage < plan_.stages().size(); ++stage) stage_begins(stage);
}

void Host::take_all() {
  for (std::size_t stage = 0; stage < plan_.stages().size(); ++stage) stage_ended(stage);
}

void Host::stage_begins(std::size_t stage) {
  const std::vector<Stage>& stages = plan_.stages();
  if (!stages[stage].fused) prepare(stage);
  if (stage + 1 < stages.size() && stages[stage + 1].fused) prepare(stage + 1);
  if (stages[stage].on_host && workload_.steps[stage].is<PadTokens>()) move_tokens(stage);
}

void Host::command_started(const Command& command) {
  if (queue_of(command.action) == Queue::prefetch) put_constants(command.stage);
}

void Host::put_transformed_weights(const WindowTask& task, const Operand& weights) {
  Placement placement{.stored = fetched_weights(task), .logical = task.transformed};
  std::vector<Byte> bytes(volume(task.transformed.extent) * task.transformed.element);
  transform_weights(task.shape.winograd_tile, *values_of(weights), weights.quantization.zero_point,
                    bytes.data());
  put(placement, bytes.data(), std::ssize(bytes));
}

void Host::put_constants(std::size_t step) {
  if (!stages_placed_.insert(step).second) return;
  for (const OperandId id : workload_.steps[step].operands()) {
    if (workload_.operands[id].computed() || !placed_.insert(id).second) continue;
    const std::shared_ptr<const Tensor> tensor = values_of(workload_.operands[id]);
    if (const Operand& operand = workload_.operands[id]; operand.groups) {
      const Index block = plan_.stages()[step].task.value().mapping.w;
      put(plan_.layout()[id], pack_int4(operand, *tensor, block).data(), operand.bytes());
    } else {
      put(plan_.layout()[id], tensor->data(), tensor->byte_count());
    }
    if (check_) values_[id] = tensor;
  }
  if (const std::optional<View>& table = plan_.stages()[step].table) {
    contents_.allocate(table->base, sizeof(TableEntries));
    write_as(contents_.find(table->base, sizeof(TableEntries)), 0,
             workload_.steps[step].table->entries);
  }
  const std::optional<WindowTask>& task = plan_.stages()[step].task;
  if (!task) return;
  if (uses_transformed_weights(task->shape, task->mapping))
    put_transformed_weights(*task, workload_.operands[workload_.steps[step].weights.value()]);
  for (const auto& [address, bytes] : task->tables) {
    contents_.allocate(address, std::ssize(bytes));
    std::ranges::copy(bytes, contents_.find(address, std::ssize(bytes)));
  }
}

void Host::prepare(std::size_t step) {
  put_constants(step);
  if (const std::optional<WindowTask>& task = plan_.stages()[step].task; task && task->join)
    contents_.allocate(task->join->whole.base,
                       workload_.operands[task->join->whole.tensor].bytes());
  const OperandId id = workload_.steps[step].output;
  const Operand& output = workload_.operands[id];
  if (!plan_.stages()[step].output_stored) {
    if ((check_ || on_output_) && !unwatched_)
      probed_[id] = Tensor(output.shape, output.quantization.type);
  } else if (plan_.layout()[id].owner == id) {
    contents_.allocate(plan_.layout()[id].stored.base, output.bytes());
  }
}

void Host::move_tokens(std::size_t stage) {
  const Step& step = workload_.steps[stage];
  const auto stored = [&](OperandId id) {
    return contents_.find(plan_.layout()[id].stored.base, workload_.operands[id].bytes());
  };
  const Operand& output = workload_.output(step);
  const Bytes row = output.shape[1] * size_of(output.quantization.type);
  for (Index s = 0; s < step.sequences->sequences(); ++s) {
    const auto [source, target] = token_move(step, s, row);
    std::copy_n(stored(step.inputs[0]) + source.first, source.count, stored(step.output) + target);
  }
}

void Host::put(const Placement& placement, const Byte* logical, Bytes bytes) {
  contents_.allocate(placement.stored.base, bytes);
  store_tensor(placement, logical, contents_.find(placement.stored.base, bytes));
}

void Host::probed(const Probe& probe, const Byte* accumulators) {
  // Nobody may want it, or it may be stored as well.
  const auto tensor = probed_.find(probe.view.tensor);
  if (tensor == probed_.end()) return;
  const Dims strides = or_dense(probe.strides, probe.box.extent, probe.view.element);
  for (const Piece& piece : patterns(probe.view, probe.box, probe.results, strides)) {
    copy_to_far(piece, accumulators, tensor->second.data());
  }
}

Tensor Host::take_output(std::size_t stage) {
  const OperandId id = workload_.steps[stage].output;
  if (!plan_.stages()[stage].output_stored) {
    if (!unwatched_) return std::move(probed_.at(id));
    return golden::evaluate(workload_, workload_.steps[stage],
                            [&](OperandId input) -> const Tensor& { return *values_.at(input); });
  }
  const Operand& operand = workload_.operands[id];
  const Placement& placement = plan_.layout()[id];
  Tensor tensor(operand.shape, operand.quantization.type);
  const Byte* stored = contents_.find(placement.stored.base, operand.bytes());
  for (const Piece& piece : whole_tensor(placement)) copy_to_near(piece, stored, tensor.data());
  return tensor;
}

void Host::stage_ended(std::size_t stage) {
  const Step& step = workload_.steps[stage];
  const Layer& layer = workload_.layers[next_layer_];
  if (plan_.stages()[stage].on_host && step.is<UnpadTokens>()) move_tokens(stage);
  const bool ends_layer = stage + 1 == layer.end_step;
  if (ends_layer) ++next_layer_;
  const bool watched = watcher_.wants && watcher_.wants(step);
  const bool known = check_ || !unwatched_ || plan_.stages()[stage].output_stored;
  if (check_ || (known && (watched || (ends_layer && on_output_)))) {
    const auto output = std::make_shared<const Tensor>(take_output(stage));
    if (check_) {
      values_[step.output] = output;
      if (!unwatched_ || plan_.stages()[stage].output_stored) checker_.check(step, values_);
    }
    if (ends_layer && on_output_) on_output_(layer, *output);
    if (watched) watcher_.take(step, output);
  }
  probed_.erase(step.output);
  if (const std::optional<View>& table = plan_.stages()[stage].table)
    contents_.release(table->base);
  if (const std::optional<WindowTask>& task = plan_.stages()[stage].task) {
    for (const auto& table : task->tables) contents_.release(table.first);
    if (task->shape.transformed_ahead) contents_.release(task->transformed.base);
  }
  for (const OperandId id : step.touched()) {
    const OperandId owner = plan_.layout()[id].owner;
    if (last_use_[id] == stage) values_.erase(id);
    if (last_use_[owner] != stage) continue;
    values_.erase(owner);
    contents_.release(plan_.layout()[owner].stored.base);
  }
}

}  // namespace packsim
