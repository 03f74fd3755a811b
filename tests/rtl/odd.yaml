# Nothing is a power of two, the ports are narrow, and one piece fills staging.
version: 1
base: tiny
engine: {array: [5, 3], taps: 2, lanes: 3, tile: [1, 1]}
ports: {input_bytes: 7, weight_bytes: 5, accumulator_bytes: 20}
transposer: {bytes_per_cycle: 7}
dma: {staging_kib: 2}
