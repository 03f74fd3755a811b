#include "models/ops/attention.h"

#include <fmt/format.h>

#include "models/ops/common/ragged_steps.h"
#include "models/tensor/errors.h"

namespace packsim {

Shape Attention::shape(const InputShapes& inputs) const {
  const Shape& q = inputs[0];
  if (q.size() != 2 || inputs[1] != q || inputs[2] != q) {
    throw KeyError("input", fmt::format("q, k and v must share one shape [tokens,hidden], but "
                                        "are {}, {} and {}",
                                        to_text(q), to_text(inputs[1]), to_text(inputs[2])));
  }
  if (q[1] % heads != 0) {
    throw KeyError("heads", fmt::format("hidden size {} is not divisible by {} heads; choose a "
                                        "divisor",
                                        q[1], heads));
  }
  return q;
}

// Each pair of tokens that attends costs `hidden` MACs in Q K^T, and as many in P V.
Work Attention::work(const InputShapes& inputs, const Shape& output) const {
  const auto macs = [&](Wide tokens, Wide all_pairs) {
    const Wide pairs = causal ? (all_pairs + tokens) / 2 : all_pairs;
    return 2 * pairs * output[1];
  };
  const Ragged& batch = *inputs.sequences;
  const Wide padded_tokens = Wide{batch.sequences()} * batch.longest();
  return {.macs = macs(batch.tokens(), batch.pairs()),
          .padded_macs = macs(padded_tokens, padded_tokens * batch.longest())};
}

// An average of v's rows never leaves v's range. How much narrower it is depends on the lengths,
// which no scale may do, so a typical figure stands in.
ScaledOutput Attention::scales(ScaleRule& rule) {
  constexpr double kRowsAveraged = 4;
  const Operand& v = rule.input(2);
  return rule.fit(expected_mean(v.expected, kRowsAveraged), v.quantization);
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
  KnownInputs known{.sequences = std::make_shared<Ragged>(sequences)};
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
  all.push_back(output_key(s));
  return all;
}

OperandId AttentionLayer::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                                    const StepSettings& settings) const {
  RaggedSteps steps(builder, *this, inputs, settings.techniques);
  const OperandId q = steps.pad("pad_q", inputs[0]);
  const OperandId k = steps.pad("pad_k", inputs[1]);
  const OperandId v = steps.pad("pad_v", inputs[2]);
  return steps.unpad(steps.add("attention", attention, {q, k, v}, settings));
}

bool AttentionLayer::draw(RandomLayer& layer) {
  layer.inputs.assign(kInputs, draw_batch(layer.random));
  return true;
}

}  // namespace packsim
