// The fields of the reports, written down once. JSON prints this tree, and CSV flattens it.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/explore/comparison.h"

namespace packsim {

using Json = nlohmann::ordered_json;

Json document_of(const Result& result);
Json document_of(const Workload& workload);
Json document_of(const Comparison& comparison);

// The versions of the format and of the program.
Json heading();
void print_json(std::ostream& out, const Json& document);

std::string compact(const Json& value);

}  // namespace packsim
