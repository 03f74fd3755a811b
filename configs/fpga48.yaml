# 48 MAC units on a bus of 32 bits: a whole core that an ECP5-85 holds.
version: 1
name: fpga48
clock_mhz: 40
engine: {array: [4, 4], taps: 3, lanes: 1, tile: [2, 2]}
buffers: {input_kib: 32, weight_kib: 32, accumulator_kib: 32}
transposer: {bytes_per_cycle: 4}
vector: {elements_per_cycle: 1}
dma: {staging_kib: 4}
dram: {channels: 1, block: [8, 8, 4]}
