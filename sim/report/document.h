// The fields of the reports, written down once. JSON prints this tree, and CSV flattens it.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/run/result.h"

namespace packsim {

using Json = nlohmann::ordered_json;

Json document_of(const Result& result);
Json document_of(const Workload& workload);

}  // namespace packsim
