#include "sim/run/result_of.h"

#include "models/workload/count.h"
#include "sim/compiler/graph/liveness.h"
#include "sim/program/schedule.h"

namespace packsim {
namespace {

// The batch of the first layer that works on feature maps.
Index frames_of(const Plan& plan) {
  for (const Stage& stage : plan.stages()) {
    if (stage.task && stage.task->on_maps) return stage.task->shape.images;
  }
  return 0;
}

Entry entry_of(const Plan& plan, std::size_t stage, const Counters& counters, Bytes activations) {
  const Step& step = plan.workload().steps[stage];
  const Operand& output = plan.workload().output(step);
  const Count size = count(plan.workload(), step);
  const EngineConfig& engine = plan.config().engine;
  const std::optional<WindowTask>& task = plan.stages()[stage].task;
  const bool winograd = task && task->mapping.algorithm == Mapping::Algorithm::winograd;
  const Index tile = engine.winograd_tile();
  Entry entry{
      .name = step.name,
      .op = std::string(name_of(step.op)),
      .shape = output.shape,
      .quantization = output.quantization,
      .ragged = step.sequences != nullptr || plan.workload().work(step).padded_macs.has_value(),
      .sequences = step.sequences,
      .fused = plan.stages()[stage].fused,
      .figures = {counters, size.macs, size.padded_macs,
                  ceil_div(counters.issued_macs, engine.pack_slots(winograd)),
                  compulsory_bytes(plan, stage), activations, static_cast<double>(size.macs)}};
  if (winograd) {
    const Macs kernels = size.macs / 9;
    entry.figures.multiplies =
        static_cast<double>(kernels * engine.winograd_points()) / static_cast<double>(tile * tile);
  }
  if (task) entry.mapping = task->mapping;
  entry.on_engine = task && !task->shape.pool;
  entry.has_algorithm = task && has_key(entry.op, "algorithm");
  if (entry.on_engine)
    entry.idleness = describe_idleness(plan.config(), full_block(task->shape, task->mapping));
  return entry;
}

void mark_extrapolated(const Workload& workload, const Sample& sample, Result& result) {
  for (std::size_t i = 0; i < workload.layers.size(); ++i) {
    const Layer& layer = workload.layers[i];
    Entry& entry = result.layers[i];
    for (std::size_t stage = layer.first_step; stage < layer.end_step; ++stage) {
      if (!sample.contains(stage)) continue;
      entry.extrapolated = true;
      if (!entry.steps.empty()) entry.steps[stage - layer.first_step].extrapolated = true;
    }
  }
}

}  // namespace

Result result_of(const Plan& plan, std::vector<Counters> stages, const std::vector<Counters>& model,
                 const Sample& sample) {
  for (const auto& [stage, part] : sample)
    stages[stage].extrapolate(part.outputs, part.all_outputs);
  const Workload& workload = plan.workload();
  Result result{.workload = workload.name,
                .seed = workload.seed,
                .frames = frames_of(plan),
                .notes = notes_of(workload),
                .skipped = workload.skipped,
                .config = plan.config(),
                .rtl = !model.empty()};
  const std::vector<Bytes> activations = activation_bytes(plan);
  for (const Layer& layer : plan.workload().layers) {
    std::vector<Entry> steps;
    Figures sum;
    for (std::size_t stage = layer.first_step; stage < layer.end_step; ++stage) {
      steps.push_back(entry_of(plan, stage, stages[stage], activations[stage]));
      if (!model.empty()) steps.back().figures.model_cycles = model[stage].cycles;
      sum += steps.back().figures;
    }
    Entry& entry = result.layers.emplace_back(steps.back());
    entry.name = layer.name;
    entry.op = layer.op;
    entry.figures = sum;
    if (steps.size() > 1) {
      entry.mapping.reset();
      entry.has_algorithm = false;
      entry.idleness.clear();
      entry.fused = false;
      entry.steps = std::move(steps);
    }
    result.total += sum;
  }
  if (!sample.empty()) mark_extrapolated(workload, sample, result);
  return result;
}

}  // namespace packsim
