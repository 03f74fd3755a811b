#include "models/ops/attention_layer.h"

#include <fmt/format.h>

#include "models/ops/common/ragged_steps.h"
#include "models/tensor/errors.h"

namespace packsim {

LayerKeys AttentionLayer::keys(StepSettings& s) {
  LayerKeys all = ragged_keys(s);
  all.insert(all.end(), {{"kv_heads", key::Whole{&attention.kv_heads}},
                         {"key_lengths", key::Lengths{&key_sequences}},
                         output_key(s)});
  return all;
}

// Of k and v, for a q of this width. Heads that do not divide it are the step's to refuse.
Shape AttentionLayer::key_shape(Index width) const {
  return {key_batch().tokens(), ceil_div(width, attention.heads) * attention.key_heads()};
}

KnownInputs AttentionLayer::known_inputs() const {
  KnownInputs known = token_inputs(kInputs);
  known.sequences[1] = known.sequences[2] = std::make_shared<Ragged>(key_batch());
  if (hidden != kFromInput) known.shapes[1] = known.shapes[2] = key_shape(hidden);
  return known;
}

void AttentionLayer::check_key_lengths() const {
  if (key_sequences.sequences() != sequences.sequences()) {
    throw KeyError("key_lengths",
                   fmt::format("there are {} lengths, but {} key_lengths; give one of each for "
                               "every sequence",
                               sequences.sequences(), key_sequences.sequences()));
  }
  for (Index s = 0; s < sequences.sequences(); ++s) {
    const Index queries = sequences.length(s);
    const Index key_count = key_sequences.length(s);
    if (queries > 0 && key_count == 0) {
      throw KeyError("key_lengths",
                     fmt::format("sequence {} has queries, but no key; give it 1 or more", s + 1));
    }
    if (attention.causal && key_count < queries) {
      throw KeyError("key_lengths",
                     fmt::format("sequence {} has {} queries, but only {} keys; under a causal "
                                 "mask, count the queries' own tokens among the keys",
                                 s + 1, queries, key_count));
    }
  }
}

OperandId AttentionLayer::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                                    const StepSettings& settings) const {
  if (has_key_lengths()) check_key_lengths();
  RaggedSteps steps(builder, *this, {inputs[0]}, settings.techniques);
  RaggedSteps key_steps =
      steps.for_keys(key_batch(), {inputs[1], inputs[2]}, has_key_lengths() ? "key_" : "");
  const OperandId q = steps.pad("pad_q", inputs[0]);
  const OperandId k = key_steps.pad("pad_k", inputs[1]);
  const OperandId v = key_steps.pad("pad_v", inputs[2]);
  Attention step = attention;
  if (has_key_lengths()) step.keys = key_steps.slots();
  return steps.unpad(steps.add("attention", step, {q, k, v}, settings));
}

bool AttentionLayer::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  Shape q = draw_batch(random);
  if (random.chance(50)) {
    const Index sharers = random.between(1, 4);
    const Index head_size = q[1] / attention.heads;
    attention.kv_heads = ceil_div(attention.heads, sharers > 2 ? 2 : 1);
    attention.heads = attention.kv_heads * sharers;
    q[1] = attention.heads * head_size;
    if (hidden != kFromInput) hidden = q[1];
  }
  if (random.chance(50)) {
    // Fewer keys than queries rule out a causal mask, so they are the rarer case.
    const bool cached = random.chance(70);
    Shape lengths;
    for (Index s = 0; s < sequences.sequences(); ++s) {
      lengths.push_back(cached
                            ? sequences.length(s) + random.pick<Index>({0, random.between(1, 60)})
                            : random.between(1, 40));
    }
    key_sequences = Ragged(lengths);
  }
  layer.inputs = {q, key_shape(q[1]), key_shape(q[1])};
  return true;
}

}  // namespace packsim
