# AlexNet (Krizhevsky, 2014), in one tower.
# The shapes are torchvision's, at 224x224.
version: 1
name: alexnet
params: {batch: 1}
layers:
  - {name: conv1, op: conv, input: {shape: [$batch, 3, 224, 224]}, filters: 64, kernel: 11, stride: 4, padding: 2, bias: true, activation: relu}
  - {name: pool1, op: maxpool, kernel: 3, stride: 2}
  - {name: conv2, op: conv, filters: 192, kernel: 5, padding: 2, bias: true, activation: relu}
  - {name: pool2, op: maxpool, kernel: 3, stride: 2}
  - {name: conv3, op: conv, filters: 384, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv4, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv5, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: pool5, op: maxpool, kernel: 3, stride: 2}
  - {name: flatten, op: flatten}
  - {name: fc6, op: linear, features: 4096, bias: true, activation: relu}
  - {name: fc7, op: linear, features: 4096, bias: true, activation: relu}
  - {name: fc8, op: linear, features: 1000, bias: true}
