// All that the importer knows of the operators that are left after expansion, in one table.
#pragma once

#include "sim/formats/onnx/element_rules.h"
#include "sim/formats/onnx/folding.h"
#include "sim/formats/onnx/shapes.h"

namespace packsim::onnx_import {

class Translation;

enum class Kind {
  product,  // has MACs, so it is never left to the host
  window,   // a pool, a norm or a softmax
  elements,
  move,  // its outputs are elements of its inputs, so it keeps a scale
  host,  // the host's work, unless it can be folded
};

struct OperatorRow {
  std::string_view type;
  Kind kind;
  std::string_view attributes;  // that are read. A node with any other is refused.
  ShapeRule shapes;
  void (Translation::*translate)(const Op&) = nullptr;
  FoldRule fold = {};
  ElementRule element = element::of_first_input;
  ScalarRule scalar = nullptr;  // of an elementwise operator, in the place of `fold`
};

// Null for an operator that is not known at all.
const OperatorRow* find_operator(const std::string& type);

}  // namespace packsim::onnx_import
