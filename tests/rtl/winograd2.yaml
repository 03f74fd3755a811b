# F(2x2,3x3) with weights transformed ahead, and a port narrower than a sum.
version: 1
base: tiny
engine: {array: [3, 2], taps: 5, lanes: 2, tile: [2, 2], winograd: true, weight_transform: ahead}
ports: {accumulator_bytes: 3}
transposer: {bytes_per_cycle: 8}
