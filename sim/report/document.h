// The fields of the reports, written down once. JSON prints this tree, and CSV flattens it.
#pragma once

#include "sim/explore/comparison.h"
#include "sim/report/json.h"

namespace packsim {

Json document_of(const Result& result);
Json document_of(const Workload& workload);
Json document_of(const Comparison& comparison);

}  // namespace packsim
