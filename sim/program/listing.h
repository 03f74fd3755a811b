// Commands as text, one to a line.
#pragma once

#include <functional>
#include <string>

#include "sim/program/program.h"

namespace packsim {

// As "e0.compute#12": the command that a token waits for.
std::string to_text(const Token& token);

// `number` counts from 1 in the command's queue. `tensor_name` names a View's tensor.
std::string to_text(const Config& config, const Command& command, Index number,
                    const std::function<std::string(Index)>& tensor_name);

}  // namespace packsim
