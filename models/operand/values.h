// The stored values of operands that no step computes.
#pragma once

#include <memory>

#include "models/operand/operand.h"

namespace packsim {

// The file's values, or generated ones. Element i of a generated tensor depends on the stream and
// i alone, so a larger batch begins with the smaller one.
std::shared_ptr<const Tensor> values_of(const Operand& operand);

}  // namespace packsim
