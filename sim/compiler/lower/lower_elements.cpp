// Steps that map or combine single elements. Each is one traversal, or one for each input.
#include "models/tensor/axes.h"
#include "sim/compiler/emit/arithmetic.h"
#include "sim/compiler/lower/lowerings.h"
#include "sim/compiler/lower/traversal.h"

namespace packsim {
namespace {

Lowering lower_elementwise(const StepContext& c, const Combine& combine) {
  Traversal traversal = traversal_over(c, c.output().shape, c.step.inputs);
  traversal.combine = combine;
  return lower_traversals(c, {traversal});
}

Lowering lower_triangular(const StepContext& c, const Triangular& op, const Combine& combine) {
  const Triangle triangle = op.triangle_of(c.output().shape);
  const Index matrices = element_count(c.output().shape) / (triangle.rows() * triangle.columns());
  const Dims extent{1, matrices, triangle.rows(), triangle.columns()};
  Traversal traversal{.extent = extent, .combine = combine, .triangle = triangle};
  for (const OperandId id : c.step.touched())
    traversal.paths.push_back({c.layout.strided(id, extent, dense_strides(extent, 1))});
  return lower_traversals(c, {traversal});
}

// Of one input into the output. It passes the vector unit only if its values change.
Traversal copy_of_input(const StepContext& c, std::size_t i, Shift shift) {
  Traversal traversal = traversal_over(c, c.input(i).shape, {c.step.inputs[i]}, shift);
  if (changes_values(c.workload, c.step, i)) traversal.combine = rescaling(c.workload, c.step, i);
  return traversal;
}

}  // namespace

Lowering lower(const Add& /*op*/, StepContext c) {
  return lower_elementwise(c, addition(c.workload, c.step));
}

Lowering lower(const Mul& /*op*/, StepContext c) {
  return lower_elementwise(c, multiplication(c.workload, c.step));
}

Lowering lower(const Sub& /*op*/, StepContext c) {
  return lower_elementwise(c, aligned(Combine::Kind::subtract, c.workload, c.step));
}

Lowering lower(const Max& /*op*/, StepContext c) {
  return lower_elementwise(c, aligned(Combine::Kind::maximum, c.workload, c.step));
}

Lowering lower(const Min& /*op*/, StepContext c) {
  return lower_elementwise(c, aligned(Combine::Kind::minimum, c.workload, c.step));
}

Lowering lower(const Prelu& /*op*/, StepContext c) {
  return lower_elementwise(c, aligned(Combine::Kind::prelu, c.workload, c.step));
}

Lowering lower(const Div& /*op*/, StepContext c) {
  return lower_elementwise(c, division(c.workload, c.step));
}

// The last axis becomes three: the heads, a pair's elements, and the pairs.
Lowering lower(const Rotate& op, StepContext c) {
  Shape shape = c.output().shape;
  const Index pairs = shape.back() / op.heads / 2;
  std::vector<StridedTensor> tensors;
  for (const OperandId id : c.step.touched()) {
    const bool turns = tensors.size() == 1;
    Shape strides = broadcast_strides(c.workload.operands[id].shape, shape.size());
    strides.back() = turns ? 0 : 2 * pairs;
    strides.insert(strides.end(), {op.interleaved ? 1 : pairs, op.interleaved ? 2 : 1});
    tensors.push_back({id, strides});
  }
  shape.back() = op.heads;
  shape.insert(shape.end(), {2, pairs});
  Traversal traversal = strided_traversal(c.layout, shape, tensors, 2);
  traversal.combine = multiplication(c.workload, c.step);
  traversal.combine->kind = Combine::Kind::rotate;
  return lower_traversals(c, {traversal});
}

Lowering lower(const Function& /*op*/, StepContext c) {
  return lower_elementwise(c, rescaling(c.workload, c.step, 0));
}

Lowering lower(const Tradd& op, StepContext c) {
  return lower_triangular(c, op, addition(c.workload, c.step));
}

Lowering lower(const Trmul& op, StepContext c) {
  return lower_triangular(c, op, multiplication(c.workload, c.step));
}

Lowering lower(const Gelu& /*op*/, StepContext c) {
  return lower_elementwise(c, rescaling(c.workload, c.step, 0));
}

Lowering lower(const Rescale& /*op*/, StepContext c) {
  return lower_traversals(c, {copy_of_input(c, 0, {})});
}

Lowering lower(const Concat& op, StepContext c) {
  Shift shift{.axis = resolve_axis(op.axis, c.output().shape.size())};
  std::vector<Traversal> parts;
  for (std::size_t i = 0; i < c.step.inputs.size(); ++i) {
    if (!c.layout[c.step.inputs[i]].joined_in_place) parts.push_back(copy_of_input(c, i, shift));
    shift.elements += c.input(i).shape[shift.axis];
  }
  return lower_traversals(c, parts);
}

}  // namespace packsim
