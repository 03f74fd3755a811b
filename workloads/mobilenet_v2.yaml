# MobileNetV2 (Sandler et al., 2018), at width 1.
# The shapes are torchvision's, at 224x224. BatchNorm is folded into the convolutions' biases.
version: 1
name: mobilenet_v2
params: {batch: 1}
layers:
  - {name: stem, op: conv, input: {shape: [$batch, 3, 224, 224]}, filters: 32, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu6}

  - {name: block1.depthwise, op: conv, filters: 32, kernel: 3, padding: 1, groups: 32, bias: true, activation: relu6}
  - {name: block1.project, op: conv, filters: 16, kernel: 1, bias: true}

  - {name: block2.expand, op: conv, filters: 96, kernel: 1, bias: true, activation: relu6}
  - {name: block2.depthwise, op: conv, filters: 96, kernel: 3, stride: 2, padding: 1, groups: 96, bias: true, activation: relu6}
  - {name: block2.project, op: conv, filters: 24, kernel: 1, bias: true}
  - {name: block3.expand, op: conv, filters: 144, kernel: 1, bias: true, activation: relu6}
  - {name: block3.depthwise, op: conv, filters: 144, kernel: 3, padding: 1, groups: 144, bias: true, activation: relu6}
  - {name: block3.project, op: conv, filters: 24, kernel: 1, bias: true}
  - {name: block3.add, op: add, input: [block3.project, block2.project]}

  - {name: block4.expand, op: conv, filters: 144, kernel: 1, bias: true, activation: relu6}
  - {name: block4.depthwise, op: conv, filters: 144, kernel: 3, stride: 2, padding: 1, groups: 144, bias: true, activation: relu6}
  - {name: block4.project, op: conv, filters: 32, kernel: 1, bias: true}
  - {name: block5.expand, op: conv, filters: 192, kernel: 1, bias: true, activation: relu6}
  - {name: block5.depthwise, op: conv, filters: 192, kernel: 3, padding: 1, groups: 192, bias: true, activation: relu6}
  - {name: block5.project, op: conv, filters: 32, kernel: 1, bias: true}
  - {name: block5.add, op: add, input: [block5.project, block4.project]}
  - {name: block6.expand, op: conv, filters: 192, kernel: 1, bias: true, activation: relu6}
  - {name: block6.depthwise, op: conv, filters: 192, kernel: 3, padding: 1, groups: 192, bias: true, activation: relu6}
  - {name: block6.project, op: conv, filters: 32, kernel: 1, bias: true}
  - {name: block6.add, op: add, input: [block6.project, block5.add]}

  - {name: block7.expand, op: conv, filters: 192, kernel: 1, bias: true, activation: relu6}
  - {name: block7.depthwise, op: conv, filters: 192, kernel: 3, stride: 2, padding: 1, groups: 192, bias: true, activation: relu6}
  - {name: block7.project, op: conv, filters: 64, kernel: 1, bias: true}
  - {name: block8.expand, op: conv, filters: 384, kernel: 1, bias: true, activation: relu6}
  - {name: block8.depthwise, op: conv, filters: 384, kernel: 3, padding: 1, groups: 384, bias: true, activation: relu6}
  - {name: block8.project, op: conv, filters: 64, kernel: 1, bias: true}
  - {name: block8.add, op: add, input: [block8.project, block7.project]}
  - {name: block9.expand, op: conv, filters: 384, kernel: 1, bias: true, activation: relu6}
  - {name: block9.depthwise, op: conv, filters: 384, kernel: 3, padding: 1, groups: 384, bias: true, activation: relu6}
  - {name: block9.project, op: conv, filters: 64, kernel: 1, bias: true}
  - {name: block9.add, op: add, input: [block9.project, block8.add]}
  - {name: block10.expand, op: conv, filters: 384, kernel: 1, bias: true, activation: relu6}
  - {name: block10.depthwise, op: conv, filters: 384, kernel: 3, padding: 1, groups: 384, bias: true, activation: relu6}
  - {name: block10.project, op: conv, filters: 64, kernel: 1, bias: true}
  - {name: block10.add, op: add, input: [block10.project, block9.add]}

  - {name: block11.expand, op: conv, filters: 384, kernel: 1, bias: true, activation: relu6}
  - {name: block11.depthwise, op: conv, filters: 384, kernel: 3, padding: 1, groups: 384, bias: true, activation: relu6}
  - {name: block11.project, op: conv, filters: 96, kernel: 1, bias: true}
  - {name: block12.expand, op: conv, filters: 576, kernel: 1, bias: true, activation: relu6}
  - {name: block12.depthwise, op: conv, filters: 576, kernel: 3, padding: 1, groups: 576, bias: true, activation: relu6}
  - {name: block12.project, op: conv, filters: 96, kernel: 1, bias: true}
  - {name: block12.add, op: add, input: [block12.project, block11.project]}
  - {name: block13.expand, op: conv, filters: 576, kernel: 1, bias: true, activation: relu6}
  - {name: block13.depthwise, op: conv, filters: 576, kernel: 3, padding: 1, groups: 576, bias: true, activation: relu6}
  - {name: block13.project, op: conv, filters: 96, kernel: 1, bias: true}
  - {name: block13.add, op: add, input: [block13.project, block12.add]}

  - {name: block14.expand, op: conv, filters: 576, kernel: 1, bias: true, activation: relu6}
  - {name: block14.depthwise, op: conv, filters: 576, kernel: 3, stride: 2, padding: 1, groups: 576, bias: true, activation: relu6}
  - {name: block14.project, op: conv, filters: 160, kernel: 1, bias: true}
  - {name: block15.expand, op: conv, filters: 960, kernel: 1, bias: true, activation: relu6}
  - {name: block15.depthwise, op: conv, filters: 960, kernel: 3, padding: 1, groups: 960, bias: true, activation: relu6}
  - {name: block15.project, op: conv, filters: 160, kernel: 1, bias: true}
  - {name: block15.add, op: add, input: [block15.project, block14.project]}
  - {name: block16.expand, op: conv, filters: 960, kernel: 1, bias: true, activation: relu6}
  - {name: block16.depthwise, op: conv, filters: 960, kernel: 3, padding: 1, groups: 960, bias: true, activation: relu6}
  - {name: block16.project, op: conv, filters: 160, kernel: 1, bias: true}
  - {name: block16.add, op: add, input: [block16.project, block15.add]}

  - {name: block17.expand, op: conv, filters: 960, kernel: 1, bias: true, activation: relu6}
  - {name: block17.depthwise, op: conv, filters: 960, kernel: 3, padding: 1, groups: 960, bias: true, activation: relu6}
  - {name: block17.project, op: conv, filters: 320, kernel: 1, bias: true}

  - {name: head, op: conv, filters: 1280, kernel: 1, bias: true, activation: relu6}
  - {name: avgpool, op: avgpool, kernel: global}
  - {name: flatten, op: flatten}
  - {name: fc, op: linear, features: 1000, bias: true}
