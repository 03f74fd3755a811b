# Every operator of the first release that works on feature maps, with every key that it has.
version: 1
name: maps
seed: 7
params: {batch: 2}
layers:
  - {name: stem, op: conv, input: {shape: [$batch, 3, 21, 19], type: uint8, zero_point: 120, scale: 0.02},
     filters: 16, kernel: [5, 3], stride: [2, 1], padding: [2, 1, 1, 0], bias: true, activation: relu}
  - {name: three, op: conv, filters: 16, kernel: 3, padding: same, bias: {range: [-500, 500]}, algorithm: auto}
  - {name: residual, op: add, input: [three, stem], activation: relu6}
  - {name: depthwise, op: conv, filters: 16, groups: 16, kernel: 3, dilation: 2, padding: [2, 2],
     weights: {type: uint8, zero_point: 128}, activation: gelu, output: {type: uint8, zero_point: 30}}
  - {name: by_filter, op: conv, filters: 4, groups: 2, kernel: 1, padding: valid, algorithm: direct,
     weights: {scale: [0.001, 0.002, 0.003, 0.004], zero_point: [-3, 0, 5, 9]}, output: {scale: 0.01},
     mapping: {batch: 1, y: 4, x: 6, groups: 1, z: 2, w: 4, kernel_y: 1, kernel_x: 1,
               position_engines: 1, filter_engines: 1, lanes: positions, keep: weights, result: dram}}
  - {name: joined, op: concat, input: [by_filter, residual, depthwise], axis: 1, activation: relu, output: {scale: 0.04}}
  - {name: largest, op: maxpool, kernel: 3, stride: 2, padding: 1, dilation: 1, ceil: true, count_padding: false,
     mapping: {y: 2, keep: inputs}}
  - {name: mean, op: avgpool, kernel: [2, 3], padding: 1, count_padding: true, ceil: true}
  - {name: unpadded_mean, op: avgpool, input: largest, kernel: 2, stride: 1, dilation: 2, padding: 1}
  - {name: squeeze, op: avgpool, kernel: global}
  - {name: excite, op: mul, input: [largest, squeeze], activation: relu, output: {zero_point: -100}}
  - {name: rescaled, op: rescale, activation: relu6, output: {type: uint8, scale: 0.03, zero_point: 3}}
  - {name: smooth, op: gelu, output: {zero_point: -90}}
  - {name: flat, op: flatten, axis: 1}
  - {name: hidden, op: linear, features: 30, bias: true, activation: relu, mapping: {z: 8, lanes: filters}}
  - {name: sums, op: linear, features: 5, weights: {range: [-20, 20]}, bias: true, output: {type: int32}}
  - {name: convolved_sums, op: conv, input: stem, filters: 3, kernel: 3, output: {type: int32}}
