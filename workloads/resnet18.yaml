# ResNet-18 (He et al., 2016).
# The shapes are torchvision's, at 224x224. BatchNorm is folded into the convolutions' biases.
version: 1
name: resnet18
params: {batch: 1}
layers:
  - {name: conv1, op: conv, input: {shape: [$batch, 3, 224, 224]}, filters: 64, kernel: 7, stride: 2, padding: 3, bias: true, activation: relu}
  - {name: maxpool, op: maxpool, kernel: 3, stride: 2, padding: 1}

  - {name: layer1.0.conv1, op: conv, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer1.0.conv2, op: conv, filters: 64, kernel: 3, padding: 1, bias: true}
  - {name: layer1.0.add, op: add, input: [layer1.0.conv2, maxpool], activation: relu}
  - {name: layer1.1.conv1, op: conv, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer1.1.conv2, op: conv, filters: 64, kernel: 3, padding: 1, bias: true}
  - {name: layer1.1.add, op: add, input: [layer1.1.conv2, layer1.0.add], activation: relu}

  - {name: layer2.0.conv1, op: conv, filters: 128, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu}
  - {name: layer2.0.conv2, op: conv, filters: 128, kernel: 3, padding: 1, bias: true}
  - {name: layer2.0.downsample, op: conv, input: layer1.1.add, filters: 128, kernel: 1, stride: 2, bias: true}
  - {name: layer2.0.add, op: add, input: [layer2.0.conv2, layer2.0.downsample], activation: relu}
  - {name: layer2.1.conv1, op: conv, filters: 128, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer2.1.conv2, op: conv, filters: 128, kernel: 3, padding: 1, bias: true}
  - {name: layer2.1.add, op: add, input: [layer2.1.conv2, layer2.0.add], activation: relu}

  - {name: layer3.0.conv1, op: conv, filters: 256, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu}
  - {name: layer3.0.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true}
  - {name: layer3.0.downsample, op: conv, input: layer2.1.add, filters: 256, kernel: 1, stride: 2, bias: true}
  - {name: layer3.0.add, op: add, input: [layer3.0.conv2, layer3.0.downsample], activation: relu}
  - {name: layer3.1.conv1, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer3.1.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true}
  - {name: layer3.1.add, op: add, input: [layer3.1.conv2, layer3.0.add], activation: relu}

  - {name: layer4.0.conv1, op: conv, filters: 512, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu}
  - {name: layer4.0.conv2, op: conv, filters: 512, kernel: 3, padding: 1, bias: true}
  - {name: layer4.0.downsample, op: conv, input: layer3.1.add, filters: 512, kernel: 1, stride: 2, bias: true}
  - {name: layer4.0.add, op: add, input: [layer4.0.conv2, layer4.0.downsample], activation: relu}
  - {name: layer4.1.conv1, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer4.1.conv2, op: conv, filters: 512, kernel: 3, padding: 1, bias: true}
  - {name: layer4.1.add, op: add, input: [layer4.1.conv2, layer4.0.add], activation: relu}

  - {name: avgpool, op: avgpool, kernel: global}
  - {name: flatten, op: flatten}
  - {name: fc, op: linear, features: 1000, bias: true}
