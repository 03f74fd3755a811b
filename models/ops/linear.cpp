#include "models/ops/linear.h"

namespace packsim {

LayerKeys Linear::keys(StepSettings& s) {
  return {{"features", key::Whole{&features}, Presence::required},
          weights_key(s),
          bias_key(s),
          activation_key(s),
          output_key(s),
          mapping_key(s)};
}

Shape Linear::shape(const InputShapes& inputs) const {
  Shape shape = inputs[0];
  shape.back() = features;
  return shape;
}

Work Linear::work(const InputShapes& inputs, const Shape& output) const {
  const Wide each_row = Wide{features} * inputs[0].back();
  const Ragged* batch = inputs.sequences;
  if (batch == nullptr) return {.macs = element_count(output) / features * each_row};
  // The rows of absent tokens do not count.
  return {.macs = batch->tokens() * each_row,
          .padded_macs = Wide{batch->sequences()} * batch->longest() * each_row};
}

ScaledOutput Linear::scales(ScaleRule& rule) const {
  return rule.fit_weighted_sums({features, rule.input().shape.back()}, rule.row_length());
}

bool Linear::draw(RandomLayer& layer) {
  features = layer.random.between(1, 40);
  return true;
}

}  // namespace packsim
