#include "models/ops/pixel_shuffles.h"

#include <fmt/format.h>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys PixelShuffle::keys(StepSettings& /*s*/) {
  static constexpr std::array<std::string_view, 2> kOrders{"dcr", "crd"};
  return {{"blocksize", key::Whole{&block, 1, 1 << 15}, Presence::required},
          {"mode", key::Choice(&channel_first, kOrders)}};
}

Shape DepthToSpace::shape(const InputShapes& inputs) const {
  const Shape& in = inputs[0];
  if (in.size() == 4 && in[1] % (block * block) == 0)
    return {in[0], in[1] / (block * block), in[2] * block, in[3] * block};
  throw KeyError("blocksize",
                 fmt::format("the input is {}; it must be [N,C,H,W], with C a multiple of {}",
                             to_text(in), block * block));
}

Shape SpaceToDepth::shape(const InputShapes& inputs) const {
  const Shape& in = inputs[0];
  if (in.size() == 4 && in[2] % block == 0 && in[3] % block == 0)
    return {in[0], in[1] * block * block, in[2] / block, in[3] / block};
  throw KeyError("blocksize",
                 fmt::format("the input is {}; it must be [N,C,H,W], with H and W multiples of {}",
                             to_text(in), block));
}

bool DepthToSpace::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  block = random.between(2, 3);
  if (layer.previous.size() != 4 || layer.previous[1] % (block * block) != 0)
    layer.inputs = {Shape{random.between(1, 2), block * block * random.between(1, 4),
                          random.between(1, 9), random.between(1, 9)}};
  return true;
}

bool SpaceToDepth::draw(RandomLayer& layer) {
  RandomChoices& random = layer.random;
  block = random.between(2, 3);
  if (layer.previous.size() != 4 || layer.previous[2] % block != 0 ||
      layer.previous[3] % block != 0)
    layer.inputs = {Shape{random.between(1, 2), random.between(1, 9), block * random.between(1, 7),
                          block * random.between(1, 7)}};
  return true;
}

}  // namespace packsim
