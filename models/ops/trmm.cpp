#include "models/ops/trmm.h"

#include "models/ops/matmul.h"

namespace packsim {

LayerKeys Trmm::keys(StepSettings& s) {
  LayerKeys all = triangular_keys(s);
  all.push_back(mapping_key(s));
  return all;
}

Shape Trmm::shape(const InputShapes& inputs) const {
  triangle_of(inputs[0]);
  return Matmul::shape(inputs);
}

Work Trmm::work(const InputShapes& inputs, const Shape& output) const {
  const Triangle triangle = triangle_of(inputs[0]);
  return {.macs = triangle.count() * (element_count(output) / triangle.rows())};
}

// The scale suits the longest row.
ScaledOutput Trmm::scales(ScaleRule& rule) const {
  const Triangle triangle = triangle_of(rule.input().shape);
  const Index terms = std::max<Index>(triangle.columns_of({0, triangle.rows()}).count, 1);
  return rule.fit_products(static_cast<double>(terms));
}

bool Trmm::draw(RandomLayer& layer) {
  const Shape first = draw_matrices(layer.random);
  layer.inputs = {first, Shape{first.back(), layer.random.between(1, 50)}};
  return true;
}

}  // namespace packsim
