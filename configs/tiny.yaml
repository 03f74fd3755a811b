# 96 MAC units and small buffers: its RTL builds in seconds.
version: 1
name: tiny
engine: {array: [4, 4], taps: 3, lanes: 2, tile: [2, 2]}
buffers: {input_kib: 16, weight_kib: 16, accumulator_kib: 16}
transposer: {bytes_per_cycle: 16}
vector: {elements_per_cycle: 8}
dram: {channels: 1, block: [8, 8, 4]}
