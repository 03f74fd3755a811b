# F(4x4,3x3) on a small engine, with wide ports.
version: 1
base: tiny
engine: {array: [2, 2], taps: 9, lanes: 1, tile: [4, 4], winograd: true}
ports: {input_bytes: 100, accumulator_bytes: 200}
transposer: {bytes_per_cycle: 8}
vector: {elements_per_cycle: 3}
