// What a user says about a tensor. All that is left out follows from the rest.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/tensor/int4.h"
#include "models/tensor/tensor.h"

namespace packsim {

struct OutputSpec {
  std::optional<Type> type;
  std::optional<double> scale;
  std::optional<std::int32_t> zero_point;
  bool scaled = false;  // a product's int32 is no plain sum, though it has no `scale`

  bool given() const { return type || scale || zero_point; }
};

// Of int4 weights; see models/tensor/int4.h. Both tensors are [filters, groups]. Where one is null,
// it is generated with generated weights, and otherwise all 1 or all 0.
struct WeightGroups {
  Index size = kSmallestGroup;
  std::shared_ptr<const Tensor> multipliers;
  std::shared_ptr<const Tensor> zero_points;
};

struct TensorSpec : OutputSpec {
  std::optional<Shape> shape;
  std::vector<double> filter_scales;
  std::vector<std::int32_t> filter_zero_points;
  std::shared_ptr<const Tensor> file;
  std::string file_name;
  std::optional<std::array<std::int32_t, 2>> range;  // of generated values, as stored
  std::optional<WeightGroups> groups;  // set for int4 weights, whose `type` is then not
  bool convert = false;                // a product's bias: from its own scale to that of the sums

  // Whether packsim may choose the scale.
  bool has_free_scale() const { return !file && !scale && filter_scales.empty(); }
};

}  // namespace packsim
