#include "models/ops/attention.h"

#include <fmt/format.h>

#include "models/ops/common/ragged_steps.h"
#include "models/tensor/errors.h"

namespace packsim {

Triangle Attention::pairs(const Ragged& queries, Index sequence) const {
  const Ragged& all_keys = key_batch(queries);
  const Index past = all_keys.length(sequence) - queries.length(sequence);
  return {queries.slot(sequence).count,
          all_keys.slot(sequence).count,
          {Side::lower, causal ? past : INT64_MAX}};
}

Shape Attention::shape(const InputShapes& inputs) const {
  const Shape& q = inputs[0];
  if (q[1] % heads != 0) {
    throw KeyError("heads", fmt::format("hidden size {} is not divisible by {} heads; choose a "
                                        "divisor",
                                        q[1], heads));
  }
  if (heads % key_heads() != 0) {
    throw KeyError("kv_heads", fmt::format("{} heads cannot share {} kv_heads evenly; choose a "
                                           "divisor of the heads",
                                           heads, kv_heads));
  }
  const Index head_size = q[1] / heads;
  if (const Index width = key_heads() * head_size; inputs[1][1] != width || inputs[2][1] != width) {
    throw KeyError("input", fmt::format("k and v must have {} columns, for {} heads of {}, but "
                                        "have {} and {}; change them, or kv_heads",
                                        width, key_heads(), head_size, inputs[1][1], inputs[2][1]));
  }
  return q;
}

// Each pair of tokens that attends costs `hidden` MACs in Q K^T, and as many in P V.
Work Attention::work(const InputShapes& inputs, const Shape& output) const {
  const auto macs = [&](Wide query_count, Wide key_count) {
    const Wide masked = causal ? query_count * (query_count - 1) / 2 : 0;
    return 2 * (query_count * key_count - masked) * output[1];
  };
  const Ragged& queries = *inputs.sequences;
  const Ragged& all_keys = key_batch(queries);
  Wide exact = 0;
  Index keys_read = 0;
  for (Index s = 0; s < queries.sequences(); ++s) {
    exact += macs(queries.length(s), all_keys.length(s));
    keys_read += pairs(queries, s).columns_of({0, queries.slot(s).count}).count;
  }
  return {.macs = exact,
          .padded_macs = queries.sequences() * macs(queries.longest(), all_keys.longest()),
          .elements_read = element_count(output) + 2 * keys_read * inputs[1][1]};
}

// An average of v's rows never leaves v's range. How much narrower it is depends on the lengths,
// which no scale may do, so a typical figure stands in.
ScaledOutput Attention::scales(ScaleRule& rule) {
  constexpr double kRowsAveraged = 4;
  const Operand& v = rule.input(2);
  return rule.fit_any_width(expected_mean(v.expected, kRowsAveraged), v.largest(), v.quantization);
}

LayerKeys RaggedLayer::ragged_keys(StepSettings& s) {
  static constexpr std::array<std::string_view, 2> kMasks{"none", "causal"};
  static constexpr std::array<std::string_view, 2> kBatchings{"ragged", "padded"};
  return {{"lengths", key::Lengths{&sequences}, Presence::required},
          {"heads", key::Whole{&attention.heads}, Presence::required},
          {"hidden", key::Whole{&hidden}},
          {"mask", key::Choice(&attention.causal, kMasks)},
          {"batching", key::Choice(&padded, kBatchings)},
          {"techniques", key::TechniqueFlags{&s.techniques}}};
}

KnownInputs RaggedLayer::token_inputs(int count) const {
  KnownInputs known;
  known.sequences.assign(count, std::make_shared<Ragged>(sequences));
  if (hidden != kFromInput) known.shapes.assign(count, {sequences.tokens(), hidden});
  return known;
}

Shape RaggedLayer::draw_batch(RandomChoices& random) {
  Shape lengths{random.between(1, 70)};
  for (Index more = random.between(0, 4); more > 0; --more) {
    const auto length = random.pick<Index>({0, 1, random.between(2, 40)});
    lengths.insert(lengths.begin() + random.between(0, std::ssize(lengths)), length);
  }
  sequences = Ragged(lengths);
  attention.heads = random.between(1, 4);
  const Index width = attention.heads * random.between(1, 24);
  if (random.chance(50)) hidden = width;
  return {sequences.tokens(), width};
}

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
