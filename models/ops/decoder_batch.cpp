#include "models/ops/decoder_batch.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {
namespace {

void check_one_for_each(const Ragged& given, const Ragged& fresh, const std::string& key) {
  if (given.sequences() == 0 || given.sequences() == fresh.sequences()) return;
  throw KeyError(key,
                 fmt::format("there are {} lengths, but {} has {}; give one for every sequence",
                             fresh.sequences(), key, given.sequences()));
}

void check_tokens(const Decoder& decoder) {
  if (decoder.tokens.empty()) return;
  if (std::ssize(decoder.tokens) != decoder.sequences.tokens()) {
    throw KeyError("tokens",
                   fmt::format("there are {} tokens, but the lengths add up to {}; make them agree",
                               decoder.tokens.size(), decoder.sequences.tokens()));
  }
  if (const Index last = std::ranges::max(decoder.tokens); last >= decoder.vocabulary) {
    throw KeyError("tokens", fmt::format("the vocabulary has no token {}; use 0 to {}", last,
                                         decoder.vocabulary - 1));
  }
}

// value_of(sequence, its new token's number) for the rows that have a token.
template <class Value>
Shape by_row(const Ragged& slots, Value value_of) {
  Shape rows(slots.rows());
  for (Index s = 0; s < slots.sequences(); ++s) {
    for (Index i = 0; i < slots.length(s); ++i) rows[slots.slot(s).first + i] = value_of(s, i);
  }
  return rows;
}

}  // namespace

DecoderBatch::DecoderBatch(const Decoder& decoder)
    : past(decoder.past.sequences() > 0 ? decoder.past
                                        : Ragged(Shape(decoder.sequences.sequences()))),
      context(decoder.context != 0 ? decoder.context : kLongestSequence) {
  const Ragged& fresh = decoder.sequences;
  check_one_for_each(decoder.past, fresh, "past");
  check_one_for_each(decoder.capacity, fresh, "capacity");
  check_tokens(decoder);
  Shape totals = past.lengths();
  for (Index s = 0; s < fresh.sequences(); ++s) {
    totals[s] += fresh.length(s);
    const auto refusal = [&](const char* key, const std::string& limit) {
      return KeyError(key, fmt::format("sequence {} has {} cached and {} new tokens, but {}", s + 1,
                                       past.length(s), fresh.length(s), limit));
    };
    if (totals[s] > std::min(context, kLongestSequence)) {
      throw refusal(past.length(s) > 0 ? "past" : "lengths",
                    fmt::format("{} holds {}; shorten it",
                                context <= kLongestSequence ? "the model's context" : "a cache",
                                std::min(context, kLongestSequence)));
    }
    if (decoder.capacity.sequences() > 0 && totals[s] > decoder.capacity.length(s)) {
      throw refusal("capacity", fmt::format("its cache has room for {}; raise its capacity",
                                            decoder.capacity.length(s)));
    }
  }
  keys = Ragged(totals);
  capacity = decoder.capacity.sequences() > 0 ? decoder.capacity : keys;
}

Shape DecoderBatch::positions(const Ragged& slots) const {
  return by_row(slots, [&](Index s, Index i) { return past.length(s) + i; });
}

// A generated token depends on its sequence and its position alone.
Shape DecoderBatch::tokens(const Ragged& slots, const Decoder& decoder,
                           RandomStream generated) const {
  return by_row(slots, [&](Index s, Index i) {
    if (!decoder.tokens.empty()) return decoder.tokens[slots.tokens_before(s) + i];
    return static_cast<Index>(generated.branch(s).word(past.length(s) + i) % decoder.vocabulary);
  });
}

Shape DecoderBatch::output_rows(const Ragged& slots, bool all) {
  Shape rows;
  for (Index s = 0; s < slots.sequences(); ++s) {
    for (Index i = all ? 0 : std::max<Index>(slots.length(s) - 1, 0); i < slots.length(s); ++i)
      rows.push_back(slots.slot(s).first + i);
  }
  return rows;
}

}  // namespace packsim
