# A DRAM device of version 1, with every key.
version: 1
kind: ddr
clock_ns: 0.625
bus_bits: 64
burst_length: 8
bank_groups: 4
banks_per_group: 4
row_bytes: 8192
controller_ns: 20
timings: {cl: 22, cwl: 16, rcd: 22, rp: 22, ras: 52, rtp: 12, wr: 24, ccd_s: 4, ccd_l: 8,
          rrd_s: 4, rrd_l: 8, faw: 34, wtr_s: 4, wtr_l: 12, rfc: 560, refi: 12480}
