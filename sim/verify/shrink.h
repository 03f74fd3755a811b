// Makes a failing workload small: fewer layers, fewer keys and lower numbers, for as long as it
// fails.
#pragma once

#include <functional>

#include "sim/document/node.h"

namespace packsim {

// `fails` is false for a document that is no valid workload. It is asked a bounded number of times.
Node shrink(Node workload, const std::function<bool(const Node&)>& fails);

}  // namespace packsim
