# Attention and encoders, on each form of lengths.
version: 1
name: ragged
seed: 9
layers:
  - {name: plain, op: attention, lengths: [17, 1, 0, 40, 6], heads: 3, hidden: 36}
  - {name: causal, op: attention, input: [plain, plain, plain], lengths: [17, 1, 0, 40, 6], heads: 2, mask: causal,
     batching: padded, output: {type: uint8, scale: 0.01, zero_point: 128}}
  - {name: post, op: encoder, lengths: {file: lengths.txt, count: 3, skip: 1}, heads: 2, ffn: 50, bias: true, epsilon: 0.0001,
     techniques: {fused_tokens: false, grain_padding: false, split_tails: false, fuse_tails: false, balance: false},
     weights: {q: {scale: 0.004}}, outputs: {ffn1: {zero_point: -128}}, output: {scale: 0.04}}
  - {name: pre, op: encoder, input: {}, hidden: 24, lengths: {from: cola, count: 4, skip: 2}, heads: 4, ffn: 40,
     norm: pre, repeat: 2, activation: gelu, mask: none, batching: ragged, bias: [{v: true}, {norm2: true}]}
  - {name: drawn, op: attention, lengths: {min: 2, mean: 60, max: 150, count: 3}, heads: 1, hidden: 16}
