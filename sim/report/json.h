// What all writers of JSON share. Bytes that are not UTF-8 are replaced.
#pragma once

#include <nlohmann/json.hpp>
#include <ostream>
#include <string>

namespace packsim {

using Json = nlohmann::ordered_json;

// The versions of the format and of the program.
Json heading();

void print_json(std::ostream& out, const Json& document);
// On one line.
std::string compact(const Json& value);

}  // namespace packsim
