#include "sim/hardware/machine.h"

#include "sim/hardware/accelerator.h"
#include "sim/hardware/dram.h"

namespace packsim {

std::vector<Counters> simulate(const Config& config, Program& program,
                               const MachineOptions& options) {
  const Kernel kernel;
  Accelerator accelerator("accelerator", config, program, options);
  Dram dram("dram", config, options.contents);
  for (const auto& dma : accelerator.dmas()) dma->socket.bind(dram.socket);
  kernel.run();
  if (options.timeline != nullptr) options.timeline->finish();
  return accelerator.counters();
}

}  // namespace packsim
