#include "sim/run/on_core.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/arch/core_shape.h"
#include "sim/cosim/core/core_run.h"
#include "sim/program/command_records.h"
#include "sim/stream/encoder.h"

namespace packsim {
namespace {

// The regression compiles for smaller buffers than the core has. The model then takes the fields
// of records to be narrower than they are, and misses the time to fetch the rest.
Cycles unmodelled_fetch(const Plan& plan, Bytes encoded) {
  const Config& config = plan.config();
  const double rate =
      std::min(config.peak_dram_bytes_per_cycle(), to_real(bus_shape(config).program_word()));
  return static_cast<Cycles>(to_real(encoded - program_bytes(config, *plan.program())) / rate);
}

// For the regression. The engine must issue in exactly as many cycles. The rest depends on the
// order of events at DRAM, which the model only comes near.
void check_against_model(const CoreCounts& core, const std::vector<Counters>& model,
                         Cycles unmodelled) {
  constexpr double kShare = 0.05;
  constexpr Cycles kCycles = 100;
  Counters expected;
  Breakdown found;
  for (std::size_t i = 0; i < model.size(); ++i) {
    expected += model[i];
    for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause)
      found.cycles[cause] += core.stages[i].cycles[cause];
  }
  const Cycles allowed =
      kCycles + unmodelled + static_cast<Cycles>(kShare * to_real(expected.cycles));
  const auto check = [](const std::string& what, Cycles on_core, Cycles in_model, Cycles most) {
    if (std::abs(on_core - in_model) > most)
      throw CheckError(
          fmt::format("the core counts {} cycles {}, but the model {}", on_core, what, in_model));
  };
  check("in all", found.total(), expected.cycles, allowed);
  for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause) {
    check(std::string("of ") + kCauseNames[cause], found.cycles[cause],
          expected.breakdown.cycles[cause],
          static_cast<Cause>(cause) == Cause::compute ? 0 : 2 * allowed);
  }
  check("of a busy engine", core.engine_busy, expected.busy[static_cast<int>(Busy::engine)],
        allowed);
  check("of a busy vector unit", core.vector_busy, expected.busy[static_cast<int>(Busy::vector)],
        allowed);
  // One cycle may decide which of two stages has its transfer first, and so which waits for DRAM.
  const auto without_dram = [](const Breakdown& b) { return b.total() - b[Cause::dram]; };
  for (std::size_t i = 0; i < model.size(); ++i) {
    check(fmt::format("in stage {}, besides DRAM's", i), without_dram(core.stages[i]),
          without_dram(model[i].breakdown), 2 * allowed);
  }
}

}  // namespace

void note_tensors_on_chip(const Plan& plan, bool checked, Result& result) {
  const auto count = std::ranges::count(plan.stages(), false, &Stage::output_stored);
  if (count == 0) return;
  result.add_note(fmt::format(
      "{} of {} tensors never leave the core, so {}", count, plan.stages().size(),
      checked
          ? "they are checked by what is made of them; where one is saved, it is the golden model's"
          : "they cannot be saved"));
}

std::vector<Counters> simulate_on_core(const Plan& plan, const RunOptions& options, Host* host,
                                       std::vector<Counters> model) {
  const RtlBench& bench = options.rtl.value();
  const Config& core = *bench.core;
  const std::vector<Byte> program = encode_program(plan.config(), core, *plan.program());
  if (host != nullptr) host->load_all();

  CoreJob job{.config = plan.config(),
              .core = core,
              .program = program,
              .program_address = plan.layout().end(),
              .tensors = host != nullptr ? &host->contents() : nullptr,
              .stages = model.size(),
              .on_dram_access = options.on_dram_access};
  for (const Counters& stage : model) job.expected_cycles += stage.cycles;
  if (options.on_progress) {
    job.on_progress = [&](Cycles cycles) {
      options.on_progress("the core",
                          std::min(to_real(cycles) / to_real(job.expected_cycles + 1), 1.0));
    };
  }
  const CoreCounts counts = run_core(bench, job);
  if (host != nullptr) host->take_all();
  if (bench.exact_cycles)
    check_against_model(counts, model, unmodelled_fetch(plan, std::ssize(program)));

  for (std::size_t i = 0; i < model.size(); ++i) {
    Counters& stage = model[i];
    stage.breakdown = counts.stages[i];
    stage.cycles = stage.breakdown.total();
    for (std::size_t cause = 0; cause < kCauseNames.size(); ++cause)
      stage.conflicts.cycles[cause] =
          std::min(stage.conflicts.cycles[cause], stage.breakdown.cycles[cause]);
    if (stage.conflicts.total() < 0) stage.conflicts = {};
  }
  return model;
}

}  // namespace packsim
