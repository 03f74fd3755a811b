// What a process costs in energy, area and leakage. configs/technology has the sources.
#pragma once

namespace packsim {

struct Technology {
  // In pJ; memories for 64 bits.
  double int8_multiply = 0;
  double int32_add = 0;
  double int32_multiply = 0;
  double sram_8kib = 0;
  double sram_32kib = 0;
  double sram_1mib = 0;
  double ddr = 0;
  double hbm = 0;

  double gate_um2 = 0;
  double sram_bit_um2 = 0;
  double gate_nw = 0;
  double sram_bit_nw = 0;
};

}  // namespace packsim
