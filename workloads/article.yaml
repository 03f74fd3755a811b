# The tensor-pack article's example: 3x3, 16 to 16 maps, 16x16 outputs.
# 589,824 MACs, or 64 pack operations (CP Lu, "All Tensors Secretly Wish to be Themselves", 2019).
version: 1
name: article
params: {batch: 1}
layers:
  - {name: conv, op: conv, input: {shape: [$batch, 16, 18, 18]}, filters: 16, kernel: 3}
