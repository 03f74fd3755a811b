// The memories of the chip, and what their macros cost. docs/energy.md has the method.
#pragma once

#include "sim/arch/config.h"

namespace packsim {

struct Sram {
  Index banks = 1;
  Bytes bank_bytes = 0;
  Index sections = 1;  // of a bank
  Bytes row = 0;       // a word of each macro of a section
  bool two_port = false;

  // In bits of a large single-port macro, for both area and leakage.
  double size(const Technology& technology) const;
  // To read or write one byte.
  double byte_pj(const Technology& technology) const;
};

// An ideal buffer cannot be built. It has the price of the macros that the config would have.
Sram buffer_sram(const Config& config, Buffer buffer);
Sram transposer_sram(const Config& config);
// Its two banks are the two ways.
Sram staging_sram(const Config& config);

// One for all engines; of no size if there is none. A row is as wide as its port.
Sram shared_sram(const Config& config);

// The lanes' registers and tables, and the scalar unit's tables.
std::vector<Sram> vector_srams(const Config& config);
// The fetch unit's buffer, the queues, and the lists of the commands that are running.
std::vector<Sram> sequencer_srams(const Config& config);
// What it notes of the pieces, reads and beats that are on their way.
std::vector<Sram> dma_srams(const Config& config);

}  // namespace packsim
