#include "models/ops/groupnorm.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

Shape ChannelNorm::grouped_shape(const Shape& input, Index groups) {
  if (input.size() < 2 || input[1] % groups != 0) {
    throw KeyError(
        "groups",
        fmt::format("the input is {}; it must be [N,C,...], with C a multiple of the {} groups",
                    to_text(input), groups));
  }
  return input;
}

LayerKeys GroupNorm::keys(StepSettings& s) {
  LayerKeys all = norm_keys(s);
  all.push_back({"groups", key::Whole{&groups}, Presence::required});
  return all;
}

bool GroupNorm::draw(RandomLayer& layer) {
  if (layer.previous.size() < 2) return false;
  groups = layer.random.between(1, layer.previous[1]);
  while (layer.previous[1] % groups != 0) --groups;
  return true;
}

}  // namespace packsim
