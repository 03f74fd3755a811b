// All that the importer knows of ONNX's operators, in one table.
#pragma once

#include "sim/formats/onnx/folding.h"
#include "sim/formats/onnx/shapes.h"

namespace packsim::onnx_import {

class Translation;

struct OperatorRow {
  std::string_view type;
  ShapeRule shapes;
  FoldRule fold;                              // empty if it is never folded
  void (Translation::*translate)(const Op&);  // null if no layer can run it
  ElementRule element = element::of_first_input;
};

// Null for an operator that is not known at all.
const OperatorRow* find_operator(const std::string& type);

}  // namespace packsim::onnx_import
