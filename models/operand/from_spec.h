// From a TensorSpec to an operand: checks it against what its step needs, and fills in the rest.
#pragma once

#include "models/operand/operand.h"
#include "models/operand/spec.h"

namespace packsim {

struct OperandRole {
  std::string key;   // "input", "weights" or "bias", for messages
  std::string name;  // unique in the workload; with the seed, it keys the generated values
  std::uint64_t seed = 0;
  std::optional<Shape> shape;  // if the step fixes it
  Index filters = 0;           // of weights whose first axis is not theirs
  Type widest = Type::int8;    // that its step takes
  bool may_be_int4 = false;
};

// An input or weights; by default int8. Generated values lie evenly around the zero point.
Operand make_tensor(const TensorSpec& spec, const OperandRole& role);
// An int32 bias of this scale. Generated values have this real deviation.
Operand make_bias(const TensorSpec& spec, const OperandRole& role, double scale, double deviation);

// Sets the range that an operand's values are generated in, or assumed to lie in.
void set_range(Operand& operand, std::int32_t low, std::int32_t high);
void set_scale(Operand& operand, double scale);
// That gives this operand again, or one like it with other values.
TensorSpec spec_of(const Operand& operand, std::shared_ptr<const Tensor> values);
inline OutputSpec spec_of(const Quantization& q) { return {q.type, q.scale, q.zero_point}; }

void check_zero_point(const Quantization& quantization, const std::string& key);

}  // namespace packsim
