# The question of study.yaml, put to one large array.
version: 1
workloads: [resnet50, mobilenet_v2, encoder]
config: matrix48
vary:
  engine.array:
    [[32, 32], [48, 32], [64, 32], [72, 32], [48, 48], [96, 32], [64, 48], [72, 48], [48, 64], [64, 64]]
  buffers.input_kib: [32, 64, 128, 256, 512]
  buffers.weight_kib: [32, 64, 128, 256, 512]
  buffers.accumulator_kib: [64, 128, 256, 512]
  vector.elements_per_cycle: [16, 32, 64]
  params.lengths: [mnli]
objectives: [cycles, energy_pj, area_mm2]
limits: {area_mm2: 26.5}
search: {budget: 240, seed: 1}
