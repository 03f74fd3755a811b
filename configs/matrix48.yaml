# One 48x48 array fed by im2col: pack2304's MAC units, buffers and DRAM.
version: 1
name: matrix48
engine: {kind: matrix, array: [48, 48], dataflow: ws, overlap: true}
