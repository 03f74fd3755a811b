#include "sim/run/run.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "models/workload/count.h"
#include "sim/compiler/bytes.h"

#include "sim/run/host_memory.h"
#include "sim/run/progress.h"

namespace packsim {
namespace {

void check_memory(const Plan& plan, bool check) {
  const Bytes needed = Host::memory_needed(plan, check);
  if (const Bytes there = host_memory(); needed > there) {
    throw InputError(
        fmt::format("{}: the values need about {:.1f} GiB of memory, and this host has {:.1f} GiB; "
                    "--timing-only gives the same cycles without them",
                    plan.workload().name, static_cast<double>(needed) / 0x1p30,
                    static_cast<double>(there) / 0x1p30));
  }
}

// The batch of the first layer that works on feature maps.
Index frames_of(const Workload& workload) {
  const auto first = std::ranges::find_if(
      workload.steps, [](const Step& step) { return is_any<Conv, Pool>(step.op); });
  return first != workload.steps.end() ? workload.input(*first).shape[0] : 0;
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
      .ragged = step.sequences != nullptr || is_any<Vgemm>(step.op),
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
  if (task && !task->job.pool)
    entry.idleness = describe_idleness(plan.config(), full_block(task->job, task->mapping));
  return entry;
}

void mark_extrapolated(const Workload& workload, const Sample& sample, Result& result) {
  Index marked = 0;
  for (std::size_t i = 0; i < workload.layers.size(); ++i) {
    const Layer& layer = workload.layers[i];
    Entry& entry = result.layers[i];
    for (std::size_t stage = layer.first_step; stage < layer.end_step; ++stage) {
      if (!sample.contains(stage)) continue;
      entry.extrapolated = true;
      if (!entry.steps.empty()) entry.steps[stage - layer.first_step].extrapolated = true;
    }
    marked += entry.extrapolated ? 1 : 0;
  }
  result.notes.push_back(fmt::format(
      "the workload is very large, so the cycles, traffic and energy of {} of its {} layers are "
      "extrapolated from a sample of their blocks; --exact simulates every block",
      marked, workload.layers.size()));
}

}  // namespace

Result result_of(const Plan& plan, const std::vector<Counters>& stages,
                 const std::vector<Counters>& model) {
  const Workload& workload = plan.workload();
  Result result{.workload = workload.name,
                .seed = workload.seed,
                .frames = frames_of(workload),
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
      entry.idleness.clear();
      entry.fused = false;
      entry.steps = std::move(steps);
    }
    result.total += sum;
  }
  return result;
}

Plan compile(const Workload& workload, const Config& config) {
  return {workload, config, [](const Config& hardware, Program& program) {
            Cycles cycles = 0;
            for (const Counters& stage : simulate(hardware, program)) cycles += stage.cycles;
            return cycles;
          }};
}

Result run(const Plan& plan, const RunOptions& options) {
  const bool values = options.mode != RunOptions::Mode::timing_only;
  const Sample sample = values || options.rtl ? Sample{} : plan.sample(options.most_effort);
  return run(plan, *plan.program(sample), options, sample);
}

Result run(const Plan& plan, Program& program, const RunOptions& options, const Sample& sample) {
  const Config& config = plan.config();
  const bool check = options.mode == RunOptions::Mode::check;
  MachineOptions machine{.witness = options.witness, .jitter = options.jitter};
  std::optional<Timeline> timeline;
  if (options.on_span) machine.timeline = &timeline.emplace(config, options.on_span);
  std::optional<Host> host;
  if (options.mode != RunOptions::Mode::timing_only) {
    check_memory(plan, check);
    host.emplace(plan, check, options.on_output);
    machine.contents = &host->contents();
  }
  Observer nobody;
  Progress progress(plan.workload(), host ? *host : nobody, options.on_progress);
  machine.observer = &progress;

  std::vector<Counters> model;
  if (options.rtl) {
    machine.make_substitute = [&](int engine, Buffers* buffers) {
      return make_rtl_units(config, *options.rtl, engine, buffers);
    };
    model = simulate(config, *plan.program(), {.jitter = options.jitter});
  }
  std::vector<Counters> stages = simulate(config, program, machine);
  for (const auto& [stage, part] : sample)
    stages[stage].extrapolate(part.outputs, part.all_outputs);
  Result result = result_of(plan, stages, model);
  if (!sample.empty()) mark_extrapolated(plan.workload(), sample, result);
  result.checked = check;
  if (host) result.mismatch = host->mismatch();
  return result;
}

}  // namespace packsim
