# One cell, so that one sum is added to in consecutive cycles.
version: 1
base: tiny
engine: {array: [1, 1], taps: 1, lanes: 1, tile: [1, 1]}
ports: {accumulator_bytes: 4}
transposer: {bytes_per_cycle: 3}
