# A beat of the bus holds two words of the program.
version: 1
base: tiny
transposer: {bytes_per_cycle: 64}
