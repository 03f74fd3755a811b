// The groups of int4 weights: their checks, and their values.
#pragma once

#include <string>

#include "models/operand/operand.h"

namespace packsim {

// Makes the int8 operand [filters, channels] the nibbles of the spec's groups. Throws a KeyError
// that blames `key` if they are not what the hardware can expand.
void set_groups(Operand& weights, const TensorSpec& spec, const std::string& key);

// With both tensors, whether they were given or not.
WeightGroups group_values(const Operand& weights);

}  // namespace packsim
