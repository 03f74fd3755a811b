# A beat of the bus holds two words of the program, and a root has two stages.
version: 1
base: tiny
transposer: {bytes_per_cycle: 64}
vector: {elements_per_cycle: 16}
