#include "sim/run/run.h"

#include <fmt/core.h>

#include "models/tensor/errors.h"
#include "sim/run/host_memory.h"
#include "sim/run/progress.h"
#include "sim/run/result_of.h"

namespace packsim {
namespace {

void check_memory(const Plan& plan, bool check) {
  const Bytes needed = Host::memory_needed(plan, check);
  if (const Bytes there = host_memory(); needed > there) {
    throw InputError(
        fmt::format("{}: the values need about {:.1f} GiB of memory, and this host has {:.1f} GiB; "
                    "--timing-only gives the cycles without them",
                    plan.workload().name, static_cast<double>(needed) / 0x1p30,
                    static_cast<double>(there) / 0x1p30));
  }
}

}  // namespace

Plan compile(const Workload& workload, const Config& config) {
  return {workload, config, [](const Config& hardware, Program& program) {
            Cycles cycles = 0;
            for (const Counters& stage : simulate(hardware, program)) cycles += stage.cycles;
            return cycles;
          }};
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
  Result result = result_of(plan, simulate(config, program, machine), model, sample);
  result.checked = check;
  if (host) result.mismatch = host->mismatch();
  return result;
}

}  // namespace packsim
