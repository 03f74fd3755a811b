# One 96x96 array fed by im2col, with all that pack9216's four engines have together.
version: 1
name: matrix96
engine: {kind: matrix, array: [96, 96], dataflow: ws, overlap: true}
buffers: {input_kib: 1024, weight_kib: 1024, accumulator_kib: 1024}
transposer: {bytes_per_cycle: 256}
vector: {elements_per_cycle: 256}
dma: {staging_kib: 64}
