# A config of version 1, with every key.
version: 1
name: stored
clock_mhz: 1000
engines: 1
engine: {kind: pack, array: [8, 8], taps: 9, lanes: 4, tile: [4, 4], winograd: false, weight_transform: on_chip, dataflow: ws, overlap: true}
buffers: {input_kib: 256, weight_kib: 256, accumulator_kib: 256, double_buffered: true}
ports: {input_bytes: 144, weight_bytes: 72, accumulator_bytes: 128}
transposer: {bytes_per_cycle: 64}
vector: {elements_per_cycle: 64}
dma: {staging_kib: 16}
dram: {model: device.yaml, channels: 2, bytes_per_cycle: 32, latency_cycles: 100, layout: blocked, block: [16, 16, 8]}
technology: technology.yaml
