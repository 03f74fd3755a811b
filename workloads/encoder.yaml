# One transformer encoder layer on a ragged batch, with the sizes of the CoRa paper.
# `lengths` is a file with one length a line, a list, or one of the data sets race, wiki512, squad,
# wiki128, mnli, xnli, mrpc and cola. The batch takes `batch` of them, after the first `skip`.
version: 1
name: encoder
params: {batch: 32, lengths: squad, skip: 0}
layers:
  - name: encoder
    op: encoder
    lengths: {from: $lengths, count: $batch, skip: $skip}
    hidden: 512
    heads: 8
    ffn: 2048
    bias: true
