// The golden model: each operation in its plainest loops. It shares scalar arithmetic with the
// simulator and nothing else.
#pragma once

#include <functional>

#include "models/workload/workload.h"

namespace packsim::golden {

using Values = std::function<const Tensor&(OperandId)>;

// The output of one step, given the values of its inputs, weights and bias.
Tensor evaluate(const Workload& workload, const Step& step, const Values& values);

}  // namespace packsim::golden
