# A step of SmolLM2-135M, with its output head on the last token of each sequence.
# `lengths` are each sequence's new tokens, of which 1 is a decode step, and `past` those in its cache.
version: 1
name: smollm2_135m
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
    vocabulary: 49152
    context: 8192
    repeat: 30
    hidden: 576
    heads: 9
    kv_heads: 3
    ffn: 1536
    theta: 100000
