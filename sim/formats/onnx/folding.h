// The values that follow from constants and shapes alone.
#pragma once

#include "sim/formats/onnx/scalars.h"

namespace packsim::onnx_import {

// An operator whose output's shape and element type are known.
struct Folding {
  const Graph& graph;
  const Op& op;
  const std::vector<Value>& inputs;  // one that is left out has no numbers

  const Value& result() const { return graph.output(op); }
  const Shape& shape() const { return graph.output_shape(op); }
};

// Computes a value's numbers, when they are asked for.
using Maker = std::function<Numbers()>;

// What must be known of the inputs.
enum class Needs { numbers, shapes };

struct FoldRule {
  Maker (*make)(const Folding&) = nullptr;  // may return an empty Maker
  Needs needs = Needs::numbers;
};

namespace fold {

Maker elements(const Folding& f, ScalarRule rule);

Maker same_numbers(const Folding& f);
Maker expand(const Folding& f);
Maker tile(const Folding& f);
Maker concat(const Folding& f);
Maker transpose(const Folding& f);
Maker slice(const Folding& f);
Maker pad(const Folding& f);
Maker resize(const Folding& f);
Maker gather(const Folding& f);
Maker gather_elements(const Folding& f);
Maker gather_nd(const Folding& f);
Maker scatter_nd(const Folding& f);
Maker non_zero(const Folding& f);
Maker triangle(const Folding& f);
Maker reduce(const Folding& f);
Maker running_sum(const Folding& f);
Maker constant(const Folding& f);
Maker filled(const Folding& f);
Maker range(const Folding& f);
Maker shape(const Folding& f);
Maker size(const Folding& f);

}  // namespace fold

}  // namespace packsim::onnx_import
