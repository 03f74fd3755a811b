// From the counters of each stage to the figures of each layer.
#pragma once

#include "sim/compiler/graph/plan.h"
#include "sim/run/result.h"

namespace packsim {

// `model` is empty unless `stages` came from the RTL, and `sample` unless they came from that.
Result result_of(const Plan& plan, std::vector<Counters> stages,
                 const std::vector<Counters>& model = {}, const Sample& sample = {});

}  // namespace packsim
