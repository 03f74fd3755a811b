#include "sim/api/simulation.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/api/rtl_limits.h"
#include "sim/arch/clock_limit.h"
#include "sim/report/reports.h"
#include "sim/report/trace.h"
#include "sim/run/image.h"
#include "sim/run/run.h"
#include "sim/stream/core_sizes.h"
#include "sim/system/host_memory.h"

namespace packsim {
namespace {

void check_memory(const Plan& plan, const RunOptions& options, const OptionNames& names) {
  Bytes needed = Host::memory_needed(plan, options.mode == RunOptions::Mode::check);
  // The core has all tensors in memory at once.
  if (options.rtl && options.rtl->core) needed += 2 * plan.layout().end();
  if (options.keep_outputs) {
    for (const Layer& layer : plan.workload().layers)
      needed += plan.workload().output(layer).bytes();
  }
  const Bytes there = host_memory();
  if (needed <= there) return;
  throw InputError(fmt::format(
      "{}: the values need about {:.1f} GiB of memory, and this host has {:.1f} GiB; {} gives the "
      "cycles without them",
      plan.workload().name, to_real(needed) / 0x1p30, to_real(there) / 0x1p30, names.timing_only));
}

std::string note_on_extrapolation(const Result& result, const OptionNames& names) {
  return fmt::format(
      "the workload is very large, so the cycles, traffic and energy of {} of its {} layers are "
      "extrapolated from a sample of their blocks; {} simulates every block",
      std::ranges::count(result.layers, true, &Entry::extrapolated), result.layers.size(),
      names.exact);
}

}  // namespace

Simulation::Simulation(std::shared_ptr<const Workload> workload, const Config& config,
                       MapperSearch search, OptionNames names)
    : workload_(std::move(workload)),
      config_(std::make_shared<const Config>(config)),
      plan_(std::make_shared<const Plan>(
          *workload_, *config_, search == MapperSearch::rehearsed ? rehearse : Rehearsal())),
      names_(std::move(names)) {}

Result Simulation::run(const RunOptions& options) const {
  if (options.mode != RunOptions::Mode::timing_only) {
    check_memory(*plan_, options, names_);
  } else if (options.keep_outputs || options.on_output || options.witness != nullptr) {
    throw InputError(fmt::format("a run with {} computes no tensors; ask for one or the other",
                                 names_.timing_only));
  }
  if (options.rtl || options.witness != nullptr) check_fits_rtl(*workload_, *config_, names_);
  Result result = packsim::run(*plan_, options);
  if (result.extrapolated()) result.notes.push_back(note_on_extrapolation(result, names_));
  if (clock_is_out_of_reach(*config_)) result.add_note(note_on_the_clock(*config_));
  return result;
}

Result Simulation::run(RunOptions options, std::ostream& trace) const {
  TraceWriter writer(trace, *workload_, *config_);
  options.on_span = [&writer, also = options.on_span](const Span& span) {
    writer.add(span);
    if (also) also(span);
  };
  Result result = run(options);
  writer.finish();
  return result;
}

Image Simulation::image() const {
  check_has_core(*config_);
  check_fits_rtl(*workload_, *config_, names_);
  if (const Bytes needed = Host::memory_needed(*plan_, true) + plan_->layout().end();
      needed > host_memory()) {
    throw InputError(fmt::format(
        "{}: the image needs about {:.1f} GiB of memory, and this host has {:.1f} GiB; compile a "
        "part with {}",
        workload_->name, to_real(needed) / 0x1p30, to_real(host_memory()) / 0x1p30, names_.layers));
  }
  return Image(*plan_);
}

void Simulation::list_program(std::ostream& out, const RunOptions& options) const {
  write_program(out, *plan_, sample_for(*plan_, options));
}

}  // namespace packsim
