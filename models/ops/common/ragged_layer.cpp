#include "models/ops/common/ragged_layer.h"

namespace packsim {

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

}  // namespace packsim
