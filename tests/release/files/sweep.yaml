# Every key of a sweep. One value of `engines` is illegal.
version: 1
name: pinned
workloads: [maps.yaml, article]
config: tiny
vary:
  engines: [0, 1, 2]
  params.batch: [1]
objectives: [cycles, energy_pj, area_mm2, tops_per_watt]
limits: {watts: 1000, seconds: 1, dram_bytes: 1e12, macs: 1e12, utilization: 1, frames_per_second: 1e12, tokens_per_second: 1e12}
search: {budget: 100, seed: 1}
exact: true
