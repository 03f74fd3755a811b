// What the layers with attention share: attention, encoder and decoder.
#pragma once

#include "models/ops/attention.h"

namespace packsim {

struct RaggedLayer {
  static constexpr Index kFromInput = 0;

  Ragged sequences;
  Attention attention;
  Index hidden = kFromInput;
  bool padded = false;  // every sequence to the longest

 protected:
  LayerKeys ragged_keys(StepSettings& s);
  KnownInputs token_inputs(int count) const;
  // Returns the shape of an input.
  Shape draw_batch(RandomChoices& random);
};

// The largest `repeat` of an encoder or a decoder.
inline constexpr Index kMostCopies = 10000;

// Their generated weights give sums of these deviations.
// Of q and k. Scores then have a deviation of 2: attention prefers some tokens, as a trained one
// does.
inline constexpr double kQueryDeviation = 1.4;
// Of what is added to the residual. Random attention pulls a sequence's tokens together, and at a
// deviation of 1 they are all alike after eight layers.
inline constexpr double kBranchDeviation = 0.2;

}  // namespace packsim
