// ONNX's and ONNX Runtime's nodes for attention and rotary embedding, in plain operators.
#pragma once

#include "sim/formats/onnx/expansions.h"

namespace packsim::onnx_import {

Expansions attention_nodes();

}  // namespace packsim::onnx_import
