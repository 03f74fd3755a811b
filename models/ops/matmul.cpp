#include "models/ops/matmul.h"

#include <fmt/format.h>

#include "models/tensor/axes.h"
#include "models/tensor/errors.h"

namespace packsim {

MatmulShape matmul_shape(const Shape& a, const Shape& b) {
  const Shape left = with_rank(a, 2);
  const Shape right = b.size() == 1 ? Shape{b[0], 1} : b;
  if (left.back() != right[right.size() - 2]) {
    throw KeyError(
        "input", fmt::format("{} has {} columns but {} has {} rows; they must be equal", to_text(a),
                             left.back(), to_text(b), right[right.size() - 2]));
  }
  const Shape a_batch(left.begin(), left.end() - 2);
  const Shape b_batch(right.begin(), right.end() - 2);
  const Shape batch = broadcast(a_batch, b_batch);
  return {.batch = batch,
          .a_batch = with_rank(a_batch, batch.size()),
          .b_batch = with_rank(b_batch, batch.size()),
          .m = left[left.size() - 2],
          .k = left.back(),
          .n = right.back()};
}

LayerKeys Matmul::keys(StepSettings& s) {
  return {activation_key(s), output_key(s), mapping_key(s)};
}

Shape Matmul::shape(const InputShapes& inputs) {
  const MatmulShape product = matmul_shape(inputs[0], inputs[1]);
  Shape shape = product.batch;
  if (inputs[0].size() > 1) shape.push_back(product.m);
  if (inputs[1].size() > 1) shape.push_back(product.n);
  return shape;
}

Work Matmul::work(const InputShapes& inputs, const Shape& output) {
  return {.macs = Wide{element_count(output)} * inputs[0].back()};
}

ScaledOutput Matmul::scales(ScaleRule& rule) { return rule.fit_products(rule.row_length()); }

bool Matmul::draw(RandomLayer& layer) {
  Shape other = with_rank(layer.previous, 2);
  for (Index& extent : other) extent = layer.random.chance(40) ? 1 : extent;
  other.end()[-2] = layer.previous.back();
  other.back() = layer.random.between(1, 40);
  layer.inputs.emplace_back(other);
  return true;
}

}  // namespace packsim
