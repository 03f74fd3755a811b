#include "sim/cosim/core/core_attempt.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"
#include "models/tensor/interruption.h"
#include "sim/cosim/pins.h"

namespace packsim {

CoreAttempt::CoreAttempt(CorePins& pins, const CoreJob& job, const CoreMemory& memory)
    : pins_(pins),
      job_(job),
      bridge_(pins.model(), job.config, memory, agenda_),
      dram_("dram", agenda_, job.config, nullptr, job.on_dram_access),
      trace_valid_(pins.model().port("trace_valid_o")),
      trace_cause_(pins.model().port("trace_cause_o")),
      trace_stage_(pins.model().port("trace_stage_o")),
      stages_(job.stages) {
  bridge_.dram.socket.bind(dram_.socket);

  pins.write(RegisterCode::base_low, memory.base);
  pins.write(RegisterCode::base_high, memory.base >> 32);
  pins.write(RegisterCode::program_low, memory.program_address);
  pins.write(RegisterCode::program_high, memory.program_address >> 32);
  pins.write(RegisterCode::program_bytes, std::ssize(memory.program));

  const Port answered = pins.model().port("s_axil_bvalid");
  pins.drive = [this] { bridge_.drive(); };
  pins.sample = [this, answered, cycle = clock_period(job.config.clock_mhz)] {
    bridge_.sample();
    watch_trace();
    if (cycles_ == 0 && !answered.bit()) return;
    ++cycles_;
    agenda_.run_for(cycle);
  };
  pins.write(RegisterCode::control, kControlStart);
}

void CoreAttempt::watch_trace() {
  if (!trace_valid_.bit()) return;
  const auto stage = static_cast<std::size_t>(trace_stage_.value());
  const Index cause = trace_cause_.value();
  if (stage >= stages_.size() || cause >= std::ssize(kCauseNames))
    throw CheckError(fmt::format(
        "the core's trace shows cause {} in stage {}, and there is no such", cause, stage));
  ++stages_[stage].cycles[cause];
}

bool CoreAttempt::run(Cycles most) {
  constexpr Cycles kBetweenReports = 1024;
  while (!pins_.interrupt()) {
    if (cycles_ >= most) return false;
    check_progress(pins_.model().bench(), "core", cycles_, job_.expected_cycles + kBetweenReports);
    if (cycles_ % kBetweenReports == 0) {
      interruption_point();
      if (job_.on_progress) job_.on_progress(cycles_);
    }
    pins_.tick();
  }
  if (!bridge_.idle()) throw CheckError("the core has ended while a burst is open");
  pins_.tick();  // the trace is a cycle behind
  return true;
}

}  // namespace packsim
