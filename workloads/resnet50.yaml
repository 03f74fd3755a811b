# ResNet-50 (He et al., 2016), with the stride on the 3x3 convolutions.
# The shapes are torchvision's, at 224x224. BatchNorm is folded into the convolutions' biases.
version: 1
name: resnet50
params: {batch: 1}
layers:
  - {name: conv1, op: conv, input: {shape: [$batch, 3, 224, 224]}, filters: 64, kernel: 7, stride: 2, padding: 3, bias: true, activation: relu}
  - {name: maxpool, op: maxpool, kernel: 3, stride: 2, padding: 1}

  - {name: layer1.0.conv1, op: conv, filters: 64, kernel: 1, bias: true, activation: relu}
  - {name: layer1.0.conv2, op: conv, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer1.0.conv3, op: conv, filters: 256, kernel: 1, bias: true}
  - {name: layer1.0.downsample, op: conv, input: maxpool, filters: 256, kernel: 1, bias: true}
  - {name: layer1.0.add, op: add, input: [layer1.0.conv3, layer1.0.downsample], activation: relu}
  - {name: layer1.1.conv1, op: conv, filters: 64, kernel: 1, bias: true, activation: relu}
  - {name: layer1.1.conv2, op: conv, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer1.1.conv3, op: conv, filters: 256, kernel: 1, bias: true}
  - {name: layer1.1.add, op: add, input: [layer1.1.conv3, layer1.0.add], activation: relu}
  - {name: layer1.2.conv1, op: conv, filters: 64, kernel: 1, bias: true, activation: relu}
  - {name: layer1.2.conv2, op: conv, filters: 64, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer1.2.conv3, op: conv, filters: 256, kernel: 1, bias: true}
  - {name: layer1.2.add, op: add, input: [layer1.2.conv3, layer1.1.add], activation: relu}

  - {name: layer2.0.conv1, op: conv, filters: 128, kernel: 1, bias: true, activation: relu}
  - {name: layer2.0.conv2, op: conv, filters: 128, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu}
  - {name: layer2.0.conv3, op: conv, filters: 512, kernel: 1, bias: true}
  - {name: layer2.0.downsample, op: conv, input: layer1.2.add, filters: 512, kernel: 1, stride: 2, bias: true}
  - {name: layer2.0.add, op: add, input: [layer2.0.conv3, layer2.0.downsample], activation: relu}
  - {name: layer2.1.conv1, op: conv, filters: 128, kernel: 1, bias: true, activation: relu}
  - {name: layer2.1.conv2, op: conv, filters: 128, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer2.1.conv3, op: conv, filters: 512, kernel: 1, bias: true}
  - {name: layer2.1.add, op: add, input: [layer2.1.conv3, layer2.0.add], activation: relu}
  - {name: layer2.2.conv1, op: conv, filters: 128, kernel: 1, bias: true, activation: relu}
  - {name: layer2.2.conv2, op: conv, filters: 128, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer2.2.conv3, op: conv, filters: 512, kernel: 1, bias: true}
  - {name: layer2.2.add, op: add, input: [layer2.2.conv3, layer2.1.add], activation: relu}
  - {name: layer2.3.conv1, op: conv, filters: 128, kernel: 1, bias: true, activation: relu}
  - {name: layer2.3.conv2, op: conv, filters: 128, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer2.3.conv3, op: conv, filters: 512, kernel: 1, bias: true}
  - {name: layer2.3.add, op: add, input: [layer2.3.conv3, layer2.2.add], activation: relu}

  - {name: layer3.0.conv1, op: conv, filters: 256, kernel: 1, bias: true, activation: relu}
  - {name: layer3.0.conv2, op: conv, filters: 256, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu}
  - {name: layer3.0.conv3, op: conv, filters: 1024, kernel: 1, bias: true}
  - {name: layer3.0.downsample, op: conv, input: layer2.3.add, filters: 1024, kernel: 1, stride: 2, bias: true}
  - {name: layer3.0.add, op: add, input: [layer3.0.conv3, layer3.0.downsample], activation: relu}
  - {name: layer3.1.conv1, op: conv, filters: 256, kernel: 1, bias: true, activation: relu}
  - {name: layer3.1.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer3.1.conv3, op: conv, filters: 1024, kernel: 1, bias: true}
  - {name: layer3.1.add, op: add, input: [layer3.1.conv3, layer3.0.add], activation: relu}
  - {name: layer3.2.conv1, op: conv, filters: 256, kernel: 1, bias: true, activation: relu}
  - {name: layer3.2.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer3.2.conv3, op: conv, filters: 1024, kernel: 1, bias: true}
  - {name: layer3.2.add, op: add, input: [layer3.2.conv3, layer3.1.add], activation: relu}
  - {name: layer3.3.conv1, op: conv, filters: 256, kernel: 1, bias: true, activation: relu}
  - {name: layer3.3.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer3.3.conv3, op: conv, filters: 1024, kernel: 1, bias: true}
  - {name: layer3.3.add, op: add, input: [layer3.3.conv3, layer3.2.add], activation: relu}
  - {name: layer3.4.conv1, op: conv, filters: 256, kernel: 1, bias: true, activation: relu}
  - {name: layer3.4.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer3.4.conv3, op: conv, filters: 1024, kernel: 1, bias: true}
  - {name: layer3.4.add, op: add, input: [layer3.4.conv3, layer3.3.add], activation: relu}
  - {name: layer3.5.conv1, op: conv, filters: 256, kernel: 1, bias: true, activation: relu}
  - {name: layer3.5.conv2, op: conv, filters: 256, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer3.5.conv3, op: conv, filters: 1024, kernel: 1, bias: true}
  - {name: layer3.5.add, op: add, input: [layer3.5.conv3, layer3.4.add], activation: relu}

  - {name: layer4.0.conv1, op: conv, filters: 512, kernel: 1, bias: true, activation: relu}
  - {name: layer4.0.conv2, op: conv, filters: 512, kernel: 3, stride: 2, padding: 1, bias: true, activation: relu}
  - {name: layer4.0.conv3, op: conv, filters: 2048, kernel: 1, bias: true}
  - {name: layer4.0.downsample, op: conv, input: layer3.5.add, filters: 2048, kernel: 1, stride: 2, bias: true}
  - {name: layer4.0.add, op: add, input: [layer4.0.conv3, layer4.0.downsample], activation: relu}
  - {name: layer4.1.conv1, op: conv, filters: 512, kernel: 1, bias: true, activation: relu}
  - {name: layer4.1.conv2, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer4.1.conv3, op: conv, filters: 2048, kernel: 1, bias: true}
  - {name: layer4.1.add, op: add, input: [layer4.1.conv3, layer4.0.add], activation: relu}
  - {name: layer4.2.conv1, op: conv, filters: 512, kernel: 1, bias: true, activation: relu}
  - {name: layer4.2.conv2, op: conv, filters: 512, kernel: 3, padding: 1, bias: true, activation: relu}
  - {name: layer4.2.conv3, op: conv, filters: 2048, kernel: 1, bias: true}
  - {name: layer4.2.add, op: add, input: [layer4.2.conv3, layer4.1.add], activation: relu}

  - {name: avgpool, op: avgpool, kernel: global}
  - {name: flatten, op: flatten}
  - {name: fc, op: linear, features: 1000, bias: true}
