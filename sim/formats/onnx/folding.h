// The values that follow from constants and shapes alone, and every value's type of element.
#pragma once

#include "sim/formats/onnx/graph.h"

namespace packsim::onnx_import {

// One output of an operator, whose shape and element type are known.
struct Folding {
  const Graph& graph;
  const Op& op;
  const std::vector<Value>& inputs;  // without those that are left out
  std::size_t output;

  const Value& result() const { return graph.values.at(op.outputs[output]); }
  const Shape& shape() const { return result().shape.value(); }
};

// Computes a value's numbers, when they are first asked for.
using Maker = std::function<Numbers()>;

// What must be known of the inputs.
enum class Needs { constants, shapes };

struct FoldRule {
  std::function<Maker(const Folding&)> make;  // may return an empty Maker
  Needs needs = Needs::constants;
};

namespace fold {

FoldRule each(const std::function<double(double)>& function);
FoldRule pairs(const std::function<double(double, double)>& function);
Maker cast(const Folding& f);
Maker divide(const Folding& f);
Maker where(const Folding& f);

Maker same_numbers(const Folding& f);
Maker expand(const Folding& f);
Maker concat(const Folding& f);
Maker transpose(const Folding& f);
Maker gather(const Folding& f);
Maker cut(const Folding& f);
Maker triangle(const Folding& f);

Maker constant(const Folding& f);
Maker filled(const Folding& f);
Maker range(const Folding& f);
Maker shape(const Folding& f);
Maker size(const Folding& f);

}  // namespace fold

using ElementRule = Element (*)(const Op&, const std::vector<Value>& inputs);

namespace element {

Element real(const Op& op, const std::vector<Value>& inputs);
Element wide(const Op& op, const std::vector<Value>& inputs);
Element of_first_input(const Op& op, const std::vector<Value>& inputs);
Element of_last_input(const Op& op, const std::vector<Value>& inputs);
Element of_zero_point(const Op& op, const std::vector<Value>& inputs);
Element of_attribute(const Op& op, const std::vector<Value>& inputs);
Element cast_to(const Op& op, const std::vector<Value>& inputs);

}  // namespace element

}  // namespace packsim::onnx_import
