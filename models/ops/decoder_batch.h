// Where a decoder's tokens stand: in their sequences, in the rows of its steps, and in its caches.
#pragma once

#include "models/ops/decoder.h"

namespace packsim {

struct DecoderBatch {
  // Throws a KeyError if the decoder's lists disagree, or a sequence outgrows its limits.
  explicit DecoderBatch(const Decoder& decoder);

  // Each has a value for every row of these slots of the new tokens. That of an absent one is 0.
  Shape positions(const Ragged& slots) const;
  Shape tokens(const Ragged& slots, const Decoder& decoder, RandomStream generated) const;
  // Those whose logits are wanted.
  static Shape output_rows(const Ragged& slots, bool all);

  Ragged past;
  Ragged keys;  // the past and the new tokens
  Ragged capacity;
  Index context;
};

}  // namespace packsim
