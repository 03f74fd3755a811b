#include "models/ops/lrn.h"

#include <fmt/format.h>

#include <cmath>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys Lrn::keys(StepSettings& s) {
  return {{"size", key::Whole{&size, 1, 255}, Presence::required},
          {"alpha", key::Real{&alpha, 0, 1e6}},
          {"beta", key::Real{&beta, 0, 8}},
          {"bias", key::Real{&bias, 1e-6, 1e6}},
          output_key(s)};
}

Shape Lrn::shape(const InputShapes& inputs) {
  if (inputs[0].size() == 4) return inputs[0];
  throw KeyError("input", fmt::format("the input must be [N,C,H,W], but is {}; reshape it first",
                                      to_text(inputs[0])));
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
