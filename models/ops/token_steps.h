// The steps that a ragged layer adds for itself. No user writes them.
#pragma once

#include "models/ops/common/operator.h"

namespace packsim {

// From a batch's lengths to their running sum, which says where each sequence begins.
struct Offsets {
  static constexpr std::string_view kName = "offsets";
  static constexpr Storage kStorage = Storage::row_major;

  static Shape shape(const InputShapes& inputs) { return {inputs[0][0] + 1}; }
  static Work work(const InputShapes& /*inputs*/, const Shape& /*output*/) { return kNoMacs; }
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep({}); }
};

// Both move the rows of the tokens, and touch no row of an absent one.
struct TokenMove : TakesWide {
  static constexpr Storage kStorage = Storage::row_major;

  static Work work(const InputShapes& inputs, const Shape& output) {
    const Index moved = inputs.sequences->tokens() * output[1];
    return {.macs = 0, .elements_read = moved, .elements_written = moved};
  }
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep(rule.input().expected); }
};

// From tokens that lie end to end, into the slots of the step's sequences.
struct PadTokens : TokenMove {
  static constexpr std::string_view kName = "pad";
  static Shape shape(const InputShapes& inputs) { return {inputs.sequences->rows(), inputs[0][1]}; }
};

// And back.
struct UnpadTokens : TokenMove {
  static constexpr std::string_view kName = "unpad";
  static Shape shape(const InputShapes& inputs) {
    return {inputs.sequences->tokens(), inputs[0][1]};
  }
};

// Writes the rows of the step's tokens, its second input, behind those that the cache holds of
// their sequences. The cache is its first input, and the output is the cache's very bytes.
struct AppendTokens {
  static constexpr std::string_view kName = "append";
  static constexpr Storage kStorage = Storage::alias;

  std::shared_ptr<const Ragged> cache;  // with the new tokens

  // The row of the cache that takes the first new token of a sequence.
  Index first_new_row(const Ragged& tokens, Index sequence) const {
    return cache->slot(sequence).first + cache->length(sequence) - tokens.length(sequence);
  }

  static Shape shape(const InputShapes& inputs) { return inputs[0]; }
  static Work work(const InputShapes& inputs, const Shape& output) {
    return TokenMove::work(inputs, output);
  }
  static ScaledOutput scales(ScaleRule& rule) { return rule.keep(rule.input(1).expected); }
};

}  // namespace packsim
