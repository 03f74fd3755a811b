# VGG-16 (Simonyan and Zisserman, 2015).
# The shapes are torchvision's, at 224x224.
version: 1
name: vgg16
params: {batch: 1}
layers:
  - {name: conv1_1, op: conv, input: {shape: [$batch, 3, 224, 224]}, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv1_2, op: conv, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: pool1, op: maxpool, kernel: 2}
  - {name: conv2_1, op: conv, filters: 128, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv2_2, op: conv, filters: 128, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: pool2, op: maxpool, kernel: 2}
  - {name: conv3_1, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv3_2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv3_3, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: pool3, op: maxpool, kernel: 2}
  - {name: conv4_1, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv4_2, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv4_3, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: pool4, op: maxpool, kernel: 2}
  - {name: conv5_1, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv5_2, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: conv5_3, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: pool5, op: maxpool, kernel: 2}
  - {name: flatten, op: flatten}
  - {name: fc6, op: linear, features: 4096, bias: true, activation: relu}
  - {name: fc7, op: linear, features: 4096, bias: true, activation: relu}
  - {name: fc8, op: linear, features: 1000, bias: true}
