// Puts operators into an order that they can run in, and bodies into the place of their callers.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// Keeps their order where it can. What an operator's branches read from outside is added to its
// inputs. Throws an InputError for a cycle.
std::vector<Op> sorted(const Graph& graph, std::vector<Op> ops);

// The body as `caller` runs it. Its own values get `prefix`, and its inputs are the caller's.
Body instance_of(const Body& body, const Op& caller, const std::string& prefix);

// Of every operator, also within branches and functions.
void for_each_op(const Graph& graph, const std::function<void(const Op&)>& visit);
// Whether a branch of it has such an operator.
bool holds(const Op& op, const std::function<bool(const Op&)>& wanted);

}  // namespace packsim::onnx_import
