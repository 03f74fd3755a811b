// The fields of the reports, written down once. JSON prints this tree, and CSV flattens it.
#pragma once

#include "sim/explore/comparison.h"
#include "sim/report/json.h"

namespace packsim {

Json document_of(const Result& result);
Json total_of(const Result& result);  // that document's `total`
Json document_of(const Workload& workload);
Json document_of(const Comparison& comparison);

}  // namespace packsim
