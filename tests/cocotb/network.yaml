# A little of each unit's work: products, a fused addition, a pool, a table, a norm and a softmax.
version: 1
outputs: [pooled, shares]
layers:
  - {name: first, op: conv, input: {shape: [1, 5, 10, 9]}, filters: 6, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: second, op: conv, filters: 6, kernel: 1}
  - {op: add, input: [first, second]}
  - {name: pooled, op: maxpool, kernel: 3, stride: 2, padding: 1}
  - {op: flatten}
  - {op: linear, features: 37, activation: silu}
  - {op: layernorm}
  - {name: shares, op: softmax}
