# One transformer encoder layer on a ragged batch, with the sizes of the CoRa paper.
# `lengths` is a file with one length a line, a list, one length for all, or one of the data sets
# race, wiki512, squad, wiki128, mnli, xnli, mrpc and cola. The batch takes `batch` of them, after
# the first `skip`. docs/ragged.md describes the other parameters.
version: 1
name: encoder
params:
  batch: 32
  lengths: squad
  skip: 0
  batching: ragged
  fused_tokens: true
  grain_padding: true
  split_tails: true
  fuse_tails: true
  balance: true
layers:
  - name: encoder
    op: encoder
    lengths: {from: $lengths, count: $batch, skip: $skip}
    batching: $batching
    techniques:
      fused_tokens: $fused_tokens
      grain_padding: $grain_padding
      split_tails: $split_tails
      fuse_tails: $fuse_tails
      balance: $balance
    hidden: 512
    heads: 8
    ffn: 2048
    bias: true
