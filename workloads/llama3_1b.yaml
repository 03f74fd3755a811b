# A step of Llama 3.2 1B, with its output head on the last token of each sequence.
# `lengths` are each sequence's new tokens, of which 1 is a decode step, and `past` those in its cache.
version: 1
name: llama3_1b
params:
  batch: 1
  lengths: 1
  past: 128
  skip: 0
  weight_type: int8
  batching: ragged
layers:
  - name: model
    op: decoder
    lengths: {from: $lengths, count: $batch, skip: $skip}
    past: {from: $past, count: $batch, skip: $skip}
    weight_type: $weight_type
    batching: $batching
    vocabulary: 128256
    context: 131072
    repeat: 16
    hidden: 2048
    heads: 32
    kv_heads: 8
    ffn: 8192
    theta: 500000
