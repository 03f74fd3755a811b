# The prefill of GPT-2's 12 causal layers on ragged prompts, without embeddings or the output head.
# The parameters are those of `encoder`.
version: 1
name: gpt2
params:
  batch: 4
  lengths: wiki128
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
    mask: causal
    norm: pre
    bias: true
  - {name: norm, op: layernorm, bias: true}
