// What a user says about a step. All that is left out follows from the rest.
#pragma once

#include "models/workload/workload.h"

namespace packsim {

struct OutputSpec {
  std::optional<Type> type;
  std::optional<double> scale;
  std::optional<std::int32_t> zero_point;

  bool given() const { return type || scale || zero_point; }
};

struct TensorSpec : OutputSpec {
  std::optional<Shape> shape;
  std::vector<double> filter_scales;
  std::vector<std::int32_t> filter_zero_points;
  std::shared_ptr<const Tensor> file;
  std::string file_name;
  std::optional<std::array<std::int32_t, 2>> range;  // of generated values, as stored
};

struct StepSpec {
  Step step;  // less its weights, bias and output
  std::optional<TensorSpec> weights;
  std::optional<TensorSpec> bias;
  OutputSpec output;
  double deviation = 1;  // of the real sums, where generated weights leave that free
};

}  // namespace packsim
