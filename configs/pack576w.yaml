# 576 MAC units that do a pack operation in 4 cycles, by Winograd's F(4x4,3x3).
version: 1
name: pack576w
engine: {lanes: 1, winograd: true}
