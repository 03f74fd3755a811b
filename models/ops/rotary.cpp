#include "models/ops/rotary.h"

#include <fmt/format.h>

#include <cmath>

#include "models/ops/common/layer_steps.h"
#include "models/tensor/axes.h"
#include "models/tensor/errors.h"

namespace packsim {

Shape Rotate::shape(const InputShapes& inputs) const {
  Shape x = inputs[0];
  x.back() /= heads;
  if (x.back() % 2 == 0 && inputs[1].back() == x.back() && broadcast(x, inputs[1]) == x)
    return inputs[0];
  throw KeyError("input", fmt::format("the inputs are {} and {}; their last axes must have one "
                                      "even size, and the second must broadcast to the first",
                                      to_text(x), to_text(inputs[1])));
}

// A pair's two elements add their energies.
ScaledOutput Rotate::scales(ScaleRule& rule) {
  const Operand& turns = rule.input(1);
  // Wide turns are taken for cosines and sines, which int16 has with a bit to spare.
  const double radius = turns.largest() / (turns.is(Type::int16) ? 2 : 1);
  const double gain = turns.wide() ? radius * radius : 2 * turns.expected.energy();
  const double variance = gain * rule.input(0).expected.energy();
  if (rule.input(0).is(Type::int32))
    throw KeyError("input", "the turned input has 8 or 16 bits; rescale it first");
  return rule.fit_any_width({.variance = variance, .spatial = variance},
                            2 * rule.input(0).largest() * turns.largest());
}

LayerKeys Rotary::keys(StepSettings& s) {
  return {{"heads", key::Whole{&heads}},
          {"theta", key::Real{&theta, 1, 1e12}},
          {"positions", key::Wholes{&positions, 0, kLongestAxis}},
          {"interleaved", key::Flag{&rotate.interleaved}},
          output_key(s)};
}

std::vector<double> rotary_frequencies(double theta, Index head_size) {
  std::vector<double> frequencies(head_size / 2);
  for (Index pair = 0; pair < head_size / 2; ++pair)
    frequencies[pair] = std::pow(theta, -to_real(pair) / to_real(head_size / 2));
  return frequencies;
}

TensorSpec rotary_turns(const Shape& positions, const std::vector<double>& frequencies,
                        bool interleaved, const std::string& key) {
  constexpr double kLsb = 0x1p-14;
  constexpr Index kLargestTable = Index{1} << 24;
  const Index pairs = std::ssize(frequencies);
  if (std::ssize(positions) * 2 * pairs > kLargestTable)
    throw KeyError(key, "tokens times head size is over 2^24; take fewer tokens at once");
  auto table = std::make_shared<Tensor>(Shape{std::ssize(positions), 2 * pairs}, Type::int16);
  for (Index token = 0; token < std::ssize(positions); ++token) {
    for (Index pair = 0; pair < pairs; ++pair) {
      const double angle = to_real(positions[token]) * frequencies[pair];
      const Index first = token * 2 * pairs + (interleaved ? 2 * pair : pair);
      table->set(first, static_cast<std::int32_t>(std::lround(std::cos(angle) / kLsb)));
      table->set(first + (interleaved ? 1 : pairs),
                 static_cast<std::int32_t>(std::lround(std::sin(angle) / kLsb)));
    }
  }
  return {{.scale = kLsb}, {}, {}, {}, table};
}

OperandId Rotary::add_steps(StepBuilder& builder, const std::vector<OperandId>& inputs,
                            const StepSettings& settings) const {
  LayerSteps steps(builder);
  if (inputs.size() > 2)
    throw KeyError(
        "input", "it takes the tokens, and perhaps their cosines and sines; give one input or two");
  if (inputs.size() == 2) {
    if (heads != 1 || !positions.empty())
      throw KeyError("input", "the second input gives the angles; remove heads and positions");
    return steps.add("", rotate, inputs, settings);
  }
  const Shape x = steps.shape(inputs[0]);
  if (x.size() < 2 || x.back() % (2 * heads) != 0) {
    throw KeyError("heads", fmt::format("the input is {}; it must be [...,tokens,hidden], with an "
                                        "even size for each of {} heads",
                                        to_text(x), heads));
  }
  const Index tokens = x.end()[-2];
  const Index head_size = x.back() / heads;
  if (!positions.empty() && std::ssize(positions) != tokens)
    throw KeyError("positions",
                   fmt::format("the input has {} tokens; give a position for each", tokens));
  Shape places = positions;
  // Far fewer than 2^24 are refused already.
  for (Index token = std::ssize(places); token < std::min<Index>(tokens, 1 << 24); ++token)
    places.push_back(token);
  const OperandId table = builder.add_constant(
      "turns",
      rotary_turns(places, rotary_frequencies(theta, head_size), rotate.interleaved, "input"));
  return steps.add("", Rotate{{}, rotate.interleaved, heads}, {inputs[0], table}, settings);
}

bool Rotary::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  const Index tokens = random.between(1, 30);
  const Index head_size = 2 * random.between(1, 40);
  if (random.chance(30)) {
    layer.inputs = {Shape{2, tokens, head_size}, Shape{tokens, head_size}};
    return true;
  }
  heads = random.between(1, 4);
  layer.inputs = {Shape{tokens, heads * head_size}};
  if (random.chance(50)) positions.resize(tokens);
  for (Index& position : positions) position = random.between(0, 5000);
  return true;
}

}  // namespace packsim
