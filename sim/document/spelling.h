// Words and numbers as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/tensor/units.h"

namespace packsim {

std::string lower_case(std::string_view text);
// Without spaces of any kind at its ends.
std::string trimmed(std::string text);
// "did you mean 'stride'?" if one of the known words is close, and otherwise a list of them.
std::string suggest(std::string_view word, const std::vector<std::string_view>& known);

// Decimal, so 010 is ten. 1_000, 1e3, 64.0 and 0x40 are whole numbers too.
std::optional<Index> parse_integer(std::string_view text);
// Finite.
std::optional<double> parse_number(std::string_view text);

}  // namespace packsim
