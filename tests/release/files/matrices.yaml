# Every operator of the first release that works on rows, matrices and triangles.
version: 1
name: matrices
seed: 8
layers:
  - {name: shaped, op: reshape, input: {shape: [2, 24, 30], range: [-100, 90]}, shape: [0, 3, -1, 20]}
  - {name: turned, op: transpose, axes: [0, 1, 3, 2]}
  - {name: reversed, op: transpose}
  - {name: scores, op: matmul, input: [shaped, turned], mapping: {x: 5}}
  - {name: shares, op: softmax}
  - {name: fine_shares, op: softmax, input: scores, output: {type: uint8, scale: 0.002}}
  - {name: mixed, op: matmul, input: [shares, {shape: [12, 33]}], activation: gelu, output: {zero_point: -20}}
  - {name: normal, op: layernorm, bias: true, epsilon: 0.001}
  - {name: given_gain, op: layernorm, weights: {scale: 0.01, range: [20, 120]}, bias: {scale: 0.0001}, output: {scale: 0.05}}
  - {name: bare, op: layernorm, affine: false}
  - {name: broadcast, op: add, input: [bare, {shape: [33]}], output: {type: uint8, zero_point: 128}}
  - {name: stacked, op: concat, input: [bare, bare], axis: -2}
  - {name: lower, op: trmm, input: [{shape: [45, 45]}, {shape: [45, 17]}], activation: relu, mapping: {w: 16}}
  - {name: upper, op: trmm, triangle: upper, offset: -3, input: [{shape: [2, 20, 31]}, {shape: [31, 9]}], output: {type: int32}}
  - {name: triangle_sum, op: tradd, triangle: upper, offset: 2, input: [lower, {shape: [45, 17]}], activation: relu, output: {zero_point: -128}}
  - {name: triangle_product, op: trmul, triangle: lower, offset: -1, input: [lower, triangle_sum], activation: none, output: {zero_point: 4}}
  - {name: above, op: triu_indices, rows: 23, cols: 31, offset: 2, output: {type: int32}}
  - {name: below, op: tril_indices, rows: 19}
  - {name: varied, op: vgemm, sizes: [[5, 70, 9], [0, 3, 4], [33, 8, 41], [1, 1, 1]], activation: relu,
     techniques: {fuse_tails: false, balance: false}, output: {zero_point: -50}}
