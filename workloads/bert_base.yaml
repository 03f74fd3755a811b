# The 12 encoder layers of BERT-base on a ragged batch, without embeddings or a task's head.
# The parameters are those of `encoder`.
version: 1
name: bert_base
params:
  batch: 8
  lengths: mnli
  skip: 0
  batching: ragged
  fused_tokens: true
  grain_padding: true
  split_tails: true
  fuse_tails: true
  balance: true
layers:
  - name: layers
    op: encoder
    lengths: {from: $lengths, count: $batch, skip: $skip}
    batching: $batching
    techniques:
      fused_tokens: $fused_tokens
      grain_padding: $grain_padding
      split_tails: $split_tails
      fuse_tails: $fuse_tails
      balance: $balance
    repeat: 12
    hidden: 768
    heads: 12
    ffn: 3072
    activation: gelu
    epsilon: 1e-12
    bias: true
