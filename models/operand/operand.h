// A tensor of a workload's graph: its shape, what its stored values mean, and where they come from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/operand/statistics.h"
#include "models/tensor/ragged.h"
#include "models/tensor/random.h"
#include "models/tensor/tensor.h"

namespace packsim {

using OperandId = std::size_t;

// Stored values drawn evenly from [low, high].
struct Generator {
  RandomStream stream;
  std::int32_t low = 0;
  std::int32_t high = 0;
  std::shared_ptr<const Ragged> sequences;  // if set, each sequence has a stream of its own
};

// Its values are those of `file`, or of `generator`, or else a step computes them.
struct Operand {
  std::string name;
  Shape shape;
  Quantization quantization;
  std::vector<double> filter_scales;  // weights only: one per filter, in place of the one scale
  std::vector<std::int32_t> filter_zero_points;  // likewise; the one zero point is then their mean
  bool scale_is_implied = false;  // plain sums, and their bias, have that of the products
  Statistics expected;
  // Of int32 values: a bound on their real magnitude. It is 0 if they have no one scale.
  double bound = 0;
  std::shared_ptr<const Tensor> file;
  std::optional<Generator> generator;

  bool computed() const { return !file && !generator; }
  Bytes bytes() const { return element_count(shape) * size_of(quantization.type); }
  bool wide() const { return quantization.type == Type::int32; }
  // No real value has a larger magnitude.
  double largest() const { return wide() ? bound : 255 * quantization.scale; }
  double scale(Index filter) const {
    return filter_scales.empty() ? quantization.scale : filter_scales[filter];
  }
};

}  // namespace packsim
