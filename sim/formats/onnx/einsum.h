// An Einsum of one or two operands, as sums, transposes and a MatMul.
#pragma once

#include "sim/formats/onnx/rewriter.h"

namespace packsim::onnx_import {

// Throws Unsupported.
bool expand_einsum(Rewriter& r, const Op& node);

}  // namespace packsim::onnx_import
