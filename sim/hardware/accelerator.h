// The chip: a sequencer, perhaps a shared buffer, and for each engine a DMA, a transposer, three
// buffers, the pack engine and a vector unit. Whoever makes it binds its DRAM ports to a memory.
#pragma once

#include "sim/hardware/dma.h"
#include "sim/hardware/processor.h"
#include "sim/hardware/sequencer.h"
#include "sim/hardware/shared_buffer.h"

namespace packsim {

class Accelerator : public sc_core::sc_module {
 public:
  Accelerator(const sc_core::sc_module_name& name, const Config& config, Program& program,
              const MachineOptions& options, Agenda& agenda);

  // Each engine's, and then the shared buffer's if there is one.
  const std::vector<DramPort*>& dram_ports() const { return dram_ports_; }
  // Before each cycle but the first. Returns whether any has work.
  bool clock_substitutes();
  // Once the simulation is over. Throws if the program did not finish.
  std::vector<Counters> counters() const;

 private:
  Observer nobody_;
  PerformanceMonitor monitor_;
  Sequencer sequencer_;
  std::vector<std::unique_ptr<Buffers>> buffers_;  // null in a timing-only run
  std::vector<std::unique_ptr<Substitute>> substitutes_;
  std::vector<SharedPorts> ports_;
  std::vector<std::unique_ptr<Transposer>> transposers_;
  std::vector<std::unique_ptr<Dma>> dmas_;
  std::vector<std::unique_ptr<Processor>> processors_;
  std::unique_ptr<SharedBuffer> shared_buffer_;
  std::vector<DramPort*> dram_ports_;
};

}  // namespace packsim
