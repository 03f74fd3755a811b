# A technology of version 1, with every key.
version: 1
energy_pj:
  int8_multiply: 0.2
  int32_add: 0.1
  int32_multiply: 3.1
  sram_8kib: 10
  sram_32kib: 20
  sram_1mib: 100
  ddr: 1300
  hbm: 350
area_um2: {gate: 0.798, sram_bit: 0.569}
leakage_nw: {gate: 17.4, sram_bit: 23.5}
