#include "models/ops/vgemm.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys Vgemm::keys(StepSettings& s) {
  static constexpr std::array kTechniques{kFuseTailsKey, kBalanceKey};
  return {{"sizes", key::ProductSizes{&sizes}, Presence::required},
          {"techniques", key::TechniqueFlags{&s.techniques, kTechniques}},
          activation_key(s),
          output_key(s)};
}

std::array<Index, 3> Vgemm::flat_sizes() const {
  std::array<Wide, 3> sums{};
  for (const auto& [m, k, n] : sizes) sums = {sums[0] + m * k, sums[1] + k * n, sums[2] + m * n};
  if (sums[2] == 0)
    throw KeyError("sizes", "every product is empty; give one an M and N of 1 or more");
  if (*std::max_element(sums.begin(), sums.end()) > kLongestAxis) {
    throw KeyError("sizes",
                   "the matrices of one operand have 2^31 elements or more; use two layers");
  }
  return {static_cast<Index>(sums[0]), static_cast<Index>(sums[1]), static_cast<Index>(sums[2])};
}

KnownInputs Vgemm::known_inputs() const {
  const std::array<Index, 3> flat = flat_sizes();
  return {.shapes = {{flat[0]}, {flat[1]}}};
}

Shape Vgemm::shape(const InputShapes& inputs) const {
  const std::array<Index, 3> flat = flat_sizes();
  for (int side = 0; side < 2; ++side) {
    if (inputs[side] == Shape{flat[side]}) continue;
    throw KeyError("input",
                   fmt::format("the sizes need a flat input of [{}], but it is {}; make them agree",
                               flat[side], to_text(inputs[side])));
  }
  return {flat[2]};
}

Work Vgemm::work(const InputShapes& /*inputs*/, const Shape& /*output*/) const {
  Wide macs = 0;
  Index read = 0;
  std::array<Index, 3> largest{};
  for (const auto& [m, k, n] : sizes) {
    macs += Wide{m * k} * n;
    if (m * n > 0) read += (m + n) * k;
    largest = {std::max(largest[0], m), std::max(largest[1], k), std::max(largest[2], n)};
  }
  return {.macs = macs,
          .padded_macs = Wide{largest[0] * largest[1]} * largest[2] * std::ssize(sizes),
          .elements_read = read};
}

// One scale serves all products, and suits their mean depth.
ScaledOutput Vgemm::scales(ScaleRule& rule) const {
  double products = 0;
  for (const auto& [m, k, n] : sizes)
    products += static_cast<double>(m * n) * static_cast<double>(k);
  return rule.fit_products(products / static_cast<double>(flat_sizes()[2]));
}

bool Vgemm::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  sizes = {{random.between(1, 60), random.between(1, 100), random.between(1, 60)}};
  for (Index more = random.between(0, 5); more > 0; --more)
    sizes.push_back({random.between(0, 20), random.between(1, 40), random.between(0, 40)});
  layer.inputs = {known_inputs().shapes[0], known_inputs().shapes[1]};
  return true;
}

}  // namespace packsim
