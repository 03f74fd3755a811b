# Operators and keys that no shipped workload has, for the fuzzer to start from.
outputs: [{name: y, layer: cell, type: float16}, up]
layers:
  - {op: conv, input: {shape: [1, 4, 6, 6]}, filters: 8, kernel: 3, padding: 1, activation: silu}
  - {name: up, op: conv_transpose, filters: 8, kernel: 3, stride: 2, output_padding: [1, 1]}
  - {op: leaky_relu}
  - {op: function, activation: {function: hardsigmoid, alpha: 0.2, beta: 0.5}}
  - {op: slice, starts: [1, -1], ends: [9, 2], axes: [2, 3], steps: [2, -3]}
  - {op: gather, indices: [3, 0, -1, 2], axis: 1}
  - {op: pad, pads: [0, 0, 1, 2, 0, 0, 1, 2], mode: reflect}
  - {op: space_to_depth, blocksize: 2}
  - {op: depth_to_space, blocksize: 2, mode: crd}
  - {op: resize, scales: [1.5, 2], mode: linear, coordinates: align_corners}
  - {op: tile, repeats: [1, 2, 1, 1]}
  - {op: groupnorm, groups: 2}
  - {name: normed, op: lrn, size: 3, alpha: 0.1}
  - {name: mean, op: reduce, function: mean, axes: [2, 3]}
  - {op: sub, input: [normed, mean], output: {type: int32}}
  - {op: softmax, axis: 1, log: true}
  - {op: argmax, axis: 1, keepdims: false}
  - {op: host}
  - {op: conv, input: {shape: [1, 2, 3, 4, 4]}, filters: 2, kernel: [2, 3, 3]}
  - {name: turned, op: rotary, input: {shape: [4, 16]}, heads: 2, theta: 500}
  - {op: attention, input: [turned, {shape: [6, 8]}, {shape: [6, 8]}], heads: 2, kv_heads: 1, lengths: [4], key_lengths: [6]}
  - {op: gru, input: {shape: [3, 1, 4]}, hidden: 4, direction: bidirectional}
  - {name: cell, op: lstm, input: {shape: [3, 1, 4]}, hidden: 4}
