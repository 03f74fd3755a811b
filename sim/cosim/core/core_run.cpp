#include "sim/cosim/core/core_run.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "sim/cosim/core/core_attempt.h"
#include "sim/cosim/core/core_upsets.h"
#include "sim/stream/core_sizes.h"

namespace packsim {
namespace {

void expect_done(CorePins& pins, const AxiBridge& bridge) {
  constexpr std::array kFaults{"no fault",          "a record of another version",
                               "an unknown opcode", "a record of a wrong length",
                               "a damaged record",  "a truncated program",
                               "a deadlock",        "a failed fetch",
                               "a failed read",     "a failed write"};
  const Index status = pins.read(RegisterCode::status);
  if (status == (kStatusDone | kStatusInterrupt)) return;
  const Index fault = pins.read(RegisterCode::error);
  throw CheckError(
      fmt::format("the core has stopped with status {} and {}, near byte {} of the program{}{}",
                  status, fault < std::ssize(kFaults) ? kFaults[fault] : "an unknown fault",
                  pins.read(RegisterCode::error_at), bridge.stray_burst().empty() ? "" : ": ",
                  bridge.stray_burst()));
}

void expect_counters_to_match(CorePins& pins, const std::vector<Breakdown>& stages) {
  Cycles all = 0;
  for (std::size_t cause = 0; cause <= kCauseNames.size(); ++cause) {
    Cycles traced = cause == kCauseNames.size() ? all : 0;
    for (std::size_t i = 0; cause < kCauseNames.size() && i < stages.size(); ++i)
      traced += stages[i].cycles[cause];
    all += traced;
    if (const Cycles counted = pins.counter(static_cast<CounterCode>(cause)); counted != traced)
      throw CheckError(
          fmt::format("the core's counter {} is {}, but its trace has shown {} such cycles", cause,
                      counted, traced));
  }
}

}  // namespace

CoreCounts run_core(const RtlBench& bench, const CoreJob& job) {
  CorePins pins(bench);
  if (pins.read(RegisterCode::version) != static_cast<Index>(VersionCode::current) ||
      pins.read(RegisterCode::signature) != core_signature(job.core))
    throw CheckError("the core's version or signature is not that of the program");

  CoreMemory memory{
      .program_address = job.program_address, .program = job.program, .tensors = job.tensors};
  if (bench.upsets) {
    memory.base = static_cast<Address>(pins.model().roll() % (std::uint64_t{1} << 27)) * 4 * kKiB;
    upset_core(pins, job, memory);
  }

  CoreAttempt attempt(pins, job, memory);
  attempt.run();
  expect_done(pins, attempt.bridge());
  expect_counters_to_match(pins, attempt.stages());
  return {attempt.stages(), pins.counter(CounterCode::engine_busy),
          pins.counter(CounterCode::vector_busy)};
}

}  // namespace packsim
