#include "sim/hardware/machine.h"

#include "sim/hardware/accelerator.h"
#include "sim/hardware/dram.h"
#include "sim/hardware/kernel.h"

namespace packsim {

std::vector<Counters> simulate(const Config& config, Program& program,
                               const MachineOptions& options) {
  const Kernel kernel;
  const bool clocked = static_cast<bool>(options.make_substitute);
  Agenda agenda("agenda", clocked ? Agenda::Pace::in_step : Agenda::Pace::ahead);
  Accelerator accelerator("accelerator", config, program, options, agenda);
  Dram dram("dram", agenda, config, options.contents, options.on_dram_access);
  for (DramPort* port : accelerator.dram_ports()) port->socket.bind(dram.socket);
  if (clocked) {
    // Substitutes run outside the agenda, whose order any further alarm would change.
    do {
      agenda.run_for(clock_period(config.clock_mhz));
    } while (accelerator.clock_substitutes() || sc_core::sc_pending_activity());
  } else {
    agenda.run();
  }
  if (options.timeline != nullptr) options.timeline->finish();
  return accelerator.counters();
}

}  // namespace packsim
