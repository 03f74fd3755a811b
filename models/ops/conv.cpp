#include "models/ops/conv.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys Conv::keys(StepSettings& s) {
  return {{"filters", key::Whole{&filters}, Presence::required},
          {"kernel", key::Pair{&window.kernel}, Presence::required},
          {"stride", key::Pair{&window.stride}},
          {"padding", key::Padding{&window}},
          {"dilation", key::Pair{&window.dilation}},
          {"groups", key::Whole{&groups}},
          weights_key(s),
          bias_key(s),
          activation_key(s),
          {"algorithm", key::Algorithm{&s.pinned.algorithm}},
          output_key(s),
          mapping_key(s)};
}

Shape Conv::shape(const InputShapes& inputs) const {
  const Shape& maps = inputs[0];
  const auto [rows, columns] = slides(window, maps);
  if (maps[1] % groups != 0 || filters % groups != 0) {
    throw KeyError("groups", fmt::format("{} groups must divide both the {} input channels and "
                                         "the {} filters; choose a common divisor",
                                         groups, maps[1], filters));
  }
  return {maps[0], filters, rows.output, columns.output};
}

Work Conv::work(const InputShapes& inputs, const Shape& output) const {
  const Index channels = inputs[0][1] / groups;
  return {.macs = Wide{element_count(output)} * channels * window.kernel[0] * window.kernel[1]};
}

ScaledOutput Conv::scales(ScaleRule& rule) const {
  const Shape& maps = rule.input().shape;
  const auto [rows, columns] = slides(window, maps);
  const Index channels = maps[1] / groups;
  return rule.fit_weighted_sums(
      {filters, channels, window.kernel[0], window.kernel[1]},
      static_cast<double>(channels) * mean_taps(rows) * mean_taps(columns));
}

bool Conv::draw(RandomLayer& layer) {
  if (layer.previous.size() != 4) return false;
  RandomChoices& random = layer.random;
  const Index channels = layer.previous[1];
  if (random.chance(40)) groups = random.pick({channels, channels, random.between(1, channels)});
  while (channels % groups != 0) --groups;
  filters = groups * (groups == 1 ? random.between(1, 40) : random.pick<Index>({1, 1, 2, 5}));
  window = random_window(random, layer.previous, false);
  return true;
}

}  // namespace packsim
