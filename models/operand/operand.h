// A tensor of a workload's graph: its shape, what its stored values mean, and where they come from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/operand/spec.h"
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
  std::shared_ptr<const Ragged>
      sequences;  // if set, each has a stream of its own; other rows are 0
};

// Its values are those of `file`, or of `generator`, or else a step computes them.
struct Operand {
  std::string name;
  Shape shape;
  Quantization quantization;
  std::vector<double> filter_scales;  // weights only: one per filter, in place of the one scale
  std::vector<std::int32_t> filter_zero_points;  // likewise; the one zero point is then their mean
  // Of int4 weights. Their Tensor has a nibble in each int8, and `quantization` is that of the
  // weights that those expand to.
  std::optional<WeightGroups> groups;
  bool scale_is_implied = false;  // plain sums, and their bias, have that of the products
  Statistics expected;
  // Of int32 values: a bound on their real magnitude. It is 0 if they have no one scale.
  double bound = 0;
  std::shared_ptr<const Tensor> file;
  std::optional<Generator> generator;

  bool computed() const { return !file && !generator; }
  // In DRAM.
  Bytes bytes() const {
    if (groups) return shape[0] * int4_bytes(shape[1], groups->size);
    return element_count(shape) * size_of(quantization.type);
  }
  bool wide() const { return is_wide(quantization.type); }
  bool is(Type type) const { return quantization.type == type; }
  // No real value has a larger magnitude.
  double largest() const {
    if (!is(Type::int16)) return wide() ? bound : 255 * quantization.scale;
    return (32768 + std::abs(quantization.zero_point)) * quantization.scale;
  }
  double scale(Index filter) const {
    return filter_scales.empty() ? quantization.scale : filter_scales[filter];
  }
};

}  // namespace packsim
