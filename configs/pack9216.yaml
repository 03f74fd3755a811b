# Four engines of 2,304 MAC units, sharing pack2304's DRAM.
version: 1
name: pack9216
engines: 4
