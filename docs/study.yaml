# Which engine runs two CNNs and a ragged encoder fastest, in a little less area than pack2304?
version: 1
workloads: [resnet50, mobilenet_v2, encoder]
config: pack2304
vary:
  engine.taps: [8, 9]
  engine.lanes: [2, 3, 4, 6, 8]
  buffers.input_kib: [32, 64, 128, 256, 512]
  buffers.weight_kib: [32, 64, 128, 256, 512]
  buffers.accumulator_kib: [64, 128, 256, 512]
  vector.elements_per_cycle: [16, 32, 64]
  params.lengths: [mnli]
objectives: [cycles, energy_pj, area_mm2]
limits: {area_mm2: 26.5}
search: {budget: 240, seed: 1}
