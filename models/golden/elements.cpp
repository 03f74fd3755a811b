// Operations that map or move single elements.
#include "models/golden/operations.h"
#include "models/tensor/axes.h"

namespace packsim::golden {
namespace {

void copy(const Call& call, Tensor& output) {
  for (Index i = 0; i < output.size(); ++i) output.set(i, call.inputs[0].values.at(i));
}

template <class Combine>
void combine(const Call& call, Multiplier to_output, Tensor& output, Combine both) {
  const Argument& a = call.inputs[0];
  const Argument& b = call.inputs[1];
  const bool alike = a.shape() == b.shape();
  for (Index i = 0; i < output.size(); ++i) {
    const std::int64_t value = both(a[alike ? i : broadcast_index(output.shape(), i, a.shape())],
                                    b[alike ? i : broadcast_index(output.shape(), i, b.shape())]);
    output.set(i, call.finish(value, to_output));
  }
}

void clear_outside(const Diagonal& diagonal, const Call& call, Tensor& output) {
  for (Index i = 0; i < output.size(); ++i) {
    if (!inside(diagonal, output.shape(), i)) output.set(i, call.finish(0, {}));
  }
}

}  // namespace

Index broadcast_index(const Shape& result, Index index, const Shape& operand) {
  if (result == operand) return index;
  Index found = 0;
  Index stride = 1;
  for (std::size_t back = 1; back <= operand.size(); ++back) {
    const Index extent = operand[operand.size() - back];
    if (extent > 1) found += index % extent * stride;
    index /= result[result.size() - back];
    stride *= extent;
  }
  return found;
}

void compute(const Add& /*op*/, const Call& call, Tensor& output) {
  const auto add = Addition::of(call.inputs[0].scale(), call.inputs[1].scale(), call.output_scale);
  combine(call, add.to_output, output,
          [&](std::int64_t a, std::int64_t b) { return a * add.weight_a + b * add.weight_b; });
}

void compute(const Mul& /*op*/, const Call& call, Tensor& output) {
  const double ratio = call.inputs[0].scale() * call.inputs[1].scale() / call.output_scale;
  combine(call, Multiplier::of(ratio), output,
          [](std::int64_t a, std::int64_t b) { return a * b; });
}

void compute(const Tradd& op, const Call& call, Tensor& output) {
  compute(Add{}, call, output);
  clear_outside(op.diagonal, call, output);
}

void compute(const Trmul& op, const Call& call, Tensor& output) {
  compute(Mul{}, call, output);
  clear_outside(op.diagonal, call, output);
}

void compute(const Rescale& /*op*/, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Multiplier to_output = Multiplier::of(x.scale() / call.output_scale);
  for (Index i = 0; i < output.size(); ++i) output.set(i, call.finish(x[i], to_output));
}

// The step's activation is GELU.
void compute(const Gelu& /*op*/, const Call& call, Tensor& output) {
  compute(Rescale{}, call, output);
}

void compute(const Concat& op, const Call& call, Tensor& output) {
  const Shape& shape = output.shape();
  const auto axis = static_cast<Index>(resolve_axis(op.axis, shape.size()));
  const Index outer = element_count(Shape(shape.begin(), shape.begin() + axis));
  Index start = 0;
  for (const Argument& x : call.inputs) {
    const Multiplier to_output = Multiplier::of(x.scale() / call.output_scale);
    const Index run = x.values.size() / outer;
    for (Index o = 0; o < outer; ++o) {
      for (Index i = 0; i < run; ++i) {
        output.set(o * (output.size() / outer) + start + i, call.finish(x[o * run + i], to_output));
      }
    }
    start += run;
  }
}

void compute(const Flatten& /*op*/, const Call& call, Tensor& output) { copy(call, output); }
void compute(const Reshape& /*op*/, const Call& call, Tensor& output) { copy(call, output); }

void compute(const Transpose& op, const Call& call, Tensor& output) {
  const Argument& x = call.inputs[0];
  const Shape order = op.permutation(x.shape().size());
  const Shape strides = row_major_strides(x.shape());
  for (Index i = 0; i < output.size(); ++i) {
    const Shape at = coordinates(output.shape(), i);
    Index source = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis) source += at[axis] * strides[order[axis]];
    output.set(i, x.values.at(source));
  }
}

}  // namespace packsim::golden
