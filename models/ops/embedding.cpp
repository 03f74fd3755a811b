#include "models/ops/embedding.h"

#include <fmt/format.h>

#include <set>

#include "models/tensor/errors.h"

namespace packsim {

LayerKeys Embedding::keys(StepSettings& s) {
  return {{"indices", key::Wholes{&indices, 0, kLongestAxis}, Presence::required},
          {"vocabulary", key::Whole{&vocabulary}, Presence::required},
          {"features", key::Whole{&features}, Presence::required},
          weights_key(s),
          output_key(s)};
}

Shape Embedding::shape(const InputShapes& /*inputs*/) const {
  if (indices.empty()) throw KeyError("indices", "there are none; list one or more");
  if (const Index last = std::ranges::max(indices); last >= vocabulary) {
    throw KeyError("indices",
                   fmt::format("the table has no row {}; use 0 to {}", last, vocabulary - 1));
  }
  Shape shape{std::ssize(indices), features};
  check_size(shape, "indices");
  return shape;
}

Work Embedding::work(const InputShapes& /*inputs*/, const Shape& /*output*/) const {
  return {.weights_read = std::ssize(std::set(indices.begin(), indices.end())) * features};
}

ScaledOutput Embedding::scales(ScaleRule& rule) const {
  const TensorSpec spec = rule.settings().weights.value_or(TensorSpec{});
  if (!spec.filter_zero_points.empty())
    throw KeyError("weights", "the rows of a table share their zero point; give one");
  OperandRole role = rule.role("weights", {vocabulary, features});
  role.widest = Type::int16;
  const Operand& table = rule.keep_parameter("weights", make_tensor(spec, role));
  const double coarsest = table.filter_scales.empty() ? table.quantization.scale
                                                      : std::ranges::max(table.filter_scales);
  return rule.fit_any_width(table.expected, table.largest() / table.quantization.scale * coarsest);
}

bool Embedding::draw(RandomLayer& layer) {
  layer.inputs.clear();
  vocabulary = layer.random.between(1, 50);
  features = layer.random.between(1, 150);
  indices.resize(layer.random.between(1, 40));
  for (Index& index : indices) index = layer.random.between(0, vocabulary - 1);
  return true;
}

}  // namespace packsim
