#include "models/ops/lrn.h"

#include <cmath>

#include "models/ops/common/maps.h"

namespace packsim {

LayerKeys Lrn::keys(StepSettings& s) {
  return {{"size", key::Whole{&size, 1, 255}, Presence::required},
          {"alpha", key::Real{&alpha, 0, 1e6}},
          {"beta", key::Real{&beta, 0, 8}},
          {"bias", key::Real{&bias, 1e-6, 1e6}},
          output_key(s)};
}

Shape Lrn::shape(const InputShapes& inputs) {
  check_is_maps(inputs[0]);
  return inputs[0];
}

// An element stands out most where its neighbours are small.
ScaledOutput Lrn::scales(ScaleRule& rule) const {
  const Statistics& x = rule.input().expected;
  const double gain = std::pow(bias + alpha * x.energy() / to_real(size), -beta);
  return rule.fit({gain * x.mean, gain * gain * x.variance, gain * gain * x.spatial});
}

bool Lrn::draw(RandomLayer& layer) {
  size = layer.random.between(1, 7);
  alpha = layer.random.pick({1e-4, 0.1, 2.0});
  bias = layer.random.pick({1.0, 2.0});
  return layer.previous.size() == 4;
}

}  // namespace packsim
