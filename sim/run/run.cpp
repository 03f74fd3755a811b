#include "sim/run/run.h"

#include "sim/run/on_core.h"
#include "sim/run/progress.h"
#include "sim/run/result_of.h"
#include "sim/run/saturation.h"
#include "sim/run/scorekeeper.h"

namespace packsim {
namespace {

// As much of a timeline as a page can hold.
void add_to_excerpt(TimelineExcerpt& excerpt, const Span& span) {
  constexpr std::size_t kMostSpans = 60000;
  constexpr std::size_t kMostSpansOfAStage = 1500;
  std::vector<Span>& spans = excerpt[span.stage];
  if (span.engine == 0 && spans.size() < std::min(kMostSpans / excerpt.size(), kMostSpansOfAStage))
    spans.push_back(span);
}

StepWatcher watcher_of(const Workload& workload, const RunOptions& options,
                       Saturation& saturation) {
  return {.wants =
              [&](const Step& step) {
                return step.is<AppendTokens>() ? bool(options.on_cache)
                                               : saturation.must_not_clip(step);
              },
          .take =
              [&](const Step& step, const std::shared_ptr<const Tensor>& results) {
                if (step.is<AppendTokens>()) return options.on_cache(workload.input(step), results);
                saturation.look_for_clipping(step, *results);
              }};
}

}  // namespace

Cycles rehearse(const Config& config, Program& program, const Deadline* deadline) {
  try {
    Cycles cycles = 0;
    for (const Counters& stage : simulate(config, program, {.deadline = deadline}))
      cycles += stage.cycles;
    return cycles;
  } catch (const DeadlineMissed& missed) {
    return missed.at_least;
  }
}

Sample sample_for(const Plan& plan, const RunOptions& options) {
  const bool values = options.mode != RunOptions::Mode::timing_only;
  return values || options.rtl ? Sample{} : plan.sample(options.most_effort);
}

Result run(const Plan& plan, const RunOptions& options) {
  const Sample sample = sample_for(plan, options);
  return run(plan, *plan.program(sample), options, sample);
}

Result run(const Plan& plan, Program& program, const RunOptions& options, const Sample& sample) {
  const Config& config = plan.config();
  MachineOptions machine{.witness = options.witness,
                         .jitter = options.jitter,
                         .on_dram_access = options.on_dram_access};

  TimelineExcerpt excerpt(plan.stages().size());
  std::optional<Timeline> timeline;
  if (options.on_span || options.keep_timeline) {
    machine.timeline = &timeline.emplace(config, [&](const Span& span) {
      if (options.on_span) options.on_span(span);
      if (options.keep_timeline) add_to_excerpt(excerpt, span);
    });
  }

  std::map<std::string, Tensor> outputs;
  Saturation saturation(plan.workload());
  const OutputSink take_output = [&](const Layer& layer, const Tensor& tensor) {
    saturation.measure(layer, tensor);
    if (options.keep_outputs) outputs[layer.name] = tensor;
    if (options.on_output) options.on_output(layer, tensor);
  };
  const bool check = options.mode == RunOptions::Mode::check;
  std::optional<Host> host;
  if (options.mode != RunOptions::Mode::timing_only) {
    host.emplace(plan, check, take_output, watcher_of(plan.workload(), options, saturation));
    machine.contents = &host->contents();
  }
  Observer nobody;
  Progress progress(plan.workload(), host ? *host : nobody, options.on_progress);
  machine.observer = &progress;

  std::vector<Counters> model;
  Scorekeeper scorekeeper(plan.workload(), config, progress);
  const bool on_core = options.rtl && options.rtl->core;
  if (on_core) {
    model = simulate(config, program, {.timeline = machine.timeline});
  } else if (options.rtl) {
    if (check) machine.observer = &scorekeeper;
    machine.make_substitute = [&](int engine, Buffers* buffers) {
      std::unique_ptr<Substitute> units = make_rtl_units(config, *options.rtl, engine, buffers);
      if (!check) return units;
      return scorekeeper.watch(std::move(units), engine, *buffers);
    };
    model = simulate(config, *plan.program(), {.jitter = options.jitter});
  }
  Result result =
      result_of(plan,
                on_core ? simulate_on_core(plan, options, host ? &*host : nullptr, model)
                        : simulate(config, program, machine),
                model, sample);
  result.on_core = on_core;
  if (on_core && host) note_tensors_on_chip(plan, check, result);
  result.checked = check;
  if (host) result.mismatch = host->mismatch();
  result.wrong_command = scorekeeper.first();
  saturation.add_to(result);
  result.outputs = std::move(outputs);
  result.timeline = std::move(excerpt);
  return result;
}

}  // namespace packsim
