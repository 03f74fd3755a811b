// The types of element of operators' outputs.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

using ElementRule = Element (*)(const Op&, const std::vector<Value>& inputs, std::size_t output);

namespace element {

Element of_first_input(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element of_second_input(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element then_indices(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element indices(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element boolean(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element of_zero_point(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element of_sums(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element of_attribute(const Op& op, const std::vector<Value>& inputs, std::size_t output);
Element cast_to(const Op& op, const std::vector<Value>& inputs, std::size_t output);

}  // namespace element

}  // namespace packsim::onnx_import
